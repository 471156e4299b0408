// src/features/host/types.ts
const HOST_API_VERSION = 1;
export { HOST_API_VERSION };
