import type { TestResult } from 'allure-js-commons';
import type { LifecycleListener } from 'allure-js-commons/sdk/reporter';

/** Allure calls every thrown error a failure. Only an assertion is one, and the rest are `broken`. */
export const allureListener: LifecycleListener = {
  beforeTestResultWrite(result) {
    const isAssertion = /^(Error: )?expect\(/.test(result.statusDetails.message ?? '');
    if (result.status === 'failed' && !isAssertion) result.status = 'broken' as TestResult['status'];
  },
};
