// Lit's global object. The build hands it this one, with the bundler's `inject`, in place of the page's.
// There Lit would leave its lists of versions, and claim the Trusted Types policy `lit-html`, which the page's own Lit needs.

interface PolicyFactory {
  emptyScript: unknown;
  createPolicy(name: string, rules: object): unknown;
}

const policies = (window as { trustedTypes?: PolicyFactory }).trustedTypes;

export const litPropertyMetadata = new WeakMap();

export const litGlobal = {
  ShadowRoot,
  litPropertyMetadata,
  trustedTypes: policies && {
    emptyScript: policies.emptyScript,
    createPolicy: (_: string, rules: object) => policies.createPolicy('foyer', rules),
  },
};
