import type { TestResult } from 'allure-js-commons';
import type { LifecycleListener } from 'allure-js-commons/sdk/reporter';
import { slug } from '../../data/util/names.ts';
import { DOMAINS } from '../../data/task.ts';

/** They name the spec file or the machine, and push the steps off the screen. */
const DROPPED_LABELS = ['parentSuite', 'suite', 'subSuite', 'package', 'titlePath', 'language', 'host'];

/** Project, then domain, in place of the spec file's name. A task's first tag is its domain. */
function groupByDomain(result: TestResult): void {
  const valueOf = (name: string): string | undefined => result.labels.find((label) => label.name === name)?.value;
  const [project, tag] = [valueOf('parentSuite'), valueOf('tag')];
  if (!result.name?.startsWith('#') || !tag) return;
  result.labels = [
    ...result.labels.filter(({ name }) => !DROPPED_LABELS.includes(name)),
    ...(project ? [{ name: 'parentSuite', value: project }] : []),
    { name: 'suite', value: DOMAINS.find((domain) => slug(domain) === tag) ?? tag },
  ];
}

/** Allure calls every thrown error a failure. Only an assertion is one; the rest broke on our side. */
function markErrorsBroken(result: TestResult): void {
  const isAssertion = /^(Error: )?expect\(/.test(result.statusDetails.message ?? '');
  if (result.status === 'failed' && !isAssertion) result.status = 'broken' as TestResult['status'];
}

export const allureListener: LifecycleListener = {
  beforeTestResultWrite(result) {
    groupByDomain(result);
    markErrorsBroken(result);
    result.steps = result.steps.filter(({ name }) => !name?.startsWith('_'));
  },
};
