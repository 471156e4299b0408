# Optional extensions of the protocol that ama does not have. No revision requires them.
client:
  - auth/enterprise-managed-authorization
  - auth/dpop
  - auth/dpop-nonce
  - auth/wif-jwt-bearer
