const SECRET_NAME =
  /(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY|CREDENTIALS?|(?:^|_)(?:KEY|PASS|PAT|AUTH|DSN|WEBHOOK(?:_URL)?)|_PWD)S?(?:_|\d*$)/i;
/** These say where a secret is, or something about it. */
const ABOUT_A_SECRET =
  /PUBLIC|PUBLISHABLE|^GIT_CONFIG_KEY|_(?:FILE|PATH|DIR|SOCK|ID|NAME|USER(?:NAME)?|TYPE|MODE|METHOD|PROVIDER|HOST|DOMAIN|ENDPOINT|REGION|HEADER|PREFIX|ARN|EXPIRATION|COMMAND|CMD)$/i;

/** Whether a variable's name says that its value is a secret. */
export const namesASecret = (name: string): boolean => SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);
