client:
  # A warning, not a failure. The suite expects one fixed URL as the client id. Foyer's client ID metadata document is
  # at its own public HTTPS address, which a run on loopback lacks, so it registers dynamically and then signs in.
  - auth/basic-cimd

  # The server publishes no metadata, and the client is to guess /authorize and /token. Foyer signs customers in only
  # at endpoints that are published or given. A reviewer can give them as "auth".
  - auth/2025-03-26-oauth-endpoint-fallback

  # The rest are optional extensions. They run, but no revision requires them.

  # A token for the client itself. Foyer's OAuth tokens are always a customer's; a tenant's own credential is a key.
  - auth/client-credentials-basic
  - auth/client-credentials-jwt
  # A token for a workload, from its platform's JWT. Likewise not a customer's.
  - auth/wif-jwt-bearer
  # Needs the customer's ID token from a company's identity provider, and Foyer never holds one.
  - auth/enterprise-managed-authorization
  # Foyer uses bearer tokens, and makes no proof of possession.
  - auth/dpop
  - auth/dpop-nonce
