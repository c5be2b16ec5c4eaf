/**
 * Gives what a script of `report/` sends in an event. A page opened from disk may load a script, but may not fetch.
 * `key` tells its event from those of other episodes' scripts that are still loading.
 */
export function loadScript<T>(name: string, event: string, key: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement('script'), { src: `report/${name}` });
    const receive = (received: Event): void => {
      const { detail } = received as CustomEvent<T & { key: string }>;
      if (detail.key === key) resolve(detail);
    };
    // A script has run by the time that it has loaded, so the promise is still open only if it is missing or damaged.
    const end = (): void => {
      removeEventListener(event, receive);
      script.remove();
      reject(new Error(`report/${name} sent nothing.`));
    };
    addEventListener(event, receive);
    script.addEventListener('load', end);
    script.addEventListener('error', end);
    document.head.append(script);
  });
}
