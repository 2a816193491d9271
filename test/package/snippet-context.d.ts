// What a snippet in the manual may take as given.
declare const foyer: import('foyer-chat').Foyer;
declare const acme: import('foyer-chat').TenantApi;
declare const createFoyer: typeof import('foyer-chat').createFoyer;
declare const draft: import('foyer-chat').ContractVersion;
