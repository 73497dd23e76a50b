package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// All of these lists are in lower case, without separators.
var (
	// A key that ends in one of these holds a credential: dbPassword, PGPASSWORD.
	credentialEndings = []string{
		"password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "connectionstring", "authorization",
		"apikey", "accesskey", "secretkey", "privatekey", "licensekey", "licencekey", "signingkey", "encryptionkey", "masterkey",
		"accountkey", "authkey", "sshkey", "appkey", "clientkey", "hmackey", "jwtkey", "sessionkey", "secretkeybase", "dbpass",
	}
	// These count only as a whole last word: dbPass, but not bypass.
	credentialWords = []string{"pass", "pwd", "pw", "dsn", "creds"}
	// These can follow a credential's name: passwordHash, tokenValue.
	formWords = []string{"hash", "value", "base64", "b64", "plain", "plaintext"}
	// These say which of several credentials is meant: DB_PASSWORD_PROD, tokenOld, API_KEY_V2.
	variantWords = []string{
		"prod", "production", "prd", "preprod", "live", "staging", "stage", "stg", "dev", "development", "test", "testing",
		"qa", "uat", "sandbox", "demo", "local", "ci", "canary", "blue", "green", "eu", "us",
		"old", "new", "current", "previous", "prev", "next", "legacy", "v",
		"primary", "secondary", "replica", "master", "standby", "backup", "fallback",
		"admin", "root", "readonly", "readwrite", "ro", "rw", "reader", "writer",
	}
	// Every value in a map or list with one of these keys is a credential.
	collectionKeys = []string{"secrets", "passwords", "tokens", "apikeys", "credentials", "secretdata", "secretenv", "envsecrets", "basicauthusers"}

	// A key with one of these as its first word is a switch: automountServiceAccountToken.
	switchWords = []string{"automount", "mount", "use", "enable", "create", "generate", "require", "allow"}
	// A key that ends in one of these names a Secret.
	referenceEndings = []string{"pullsecret", "tlssecret", "certsecret", "fromsecret", "envvarssecret", "externalsecret", "pullsecrets"}
	// A key with one of these as its last word says where a secret is, or what kind it is.
	referenceWords = []string{"name", "namespace", "path", "file", "ref", "type", "kind", "description", "provider", "source"}
	// A key with one of these as its last word says who or where, even inside a Secret.
	identifierWords = []string{
		"user", "username", "email", "host", "hostname", "server", "domain", "port", "database", "dbname", "schema",
		"name", "namespace", "cluster", "service", "tenant", "region", "bucket", "image", "repository", "registry", "tag", "version",
	}
)

// IsKey reports whether a key's name says that its value is a credential.
func IsKey(key string) bool {
	words := mainWords(key)
	if len(words) == 0 || isReference(words) || slices.Contains(switchWords, words[0]) {
		return false
	}
	return slices.Contains(credentialWords, words[len(words)-1]) && !slices.Contains(words, "proxy") ||
		endsInAny(strings.Join(words, ""), credentialEndings)
}

// mainWords returns a key's words without those at the end that only give a form or a variant.
func mainWords(key string) []string {
	words := wordsOf(key)
	for n := len(words); n > 1 && (slices.Contains(formWords, words[n-1]) || slices.Contains(variantWords, words[n-1])); n-- {
		words = words[:n-1]
	}
	return words
}

// IsPath reports whether the keys that lead to a value say that it is secret.
func IsPath(path fieldpath.Path) bool {
	if slices.ContainsFunc(path, func(step fieldpath.Step) bool { return step.Key == "stringData" }) {
		return true
	}
	if path.Last().IsIndex() {
		// A list under "secrets" has the names of Secrets, as a service account's does.
		key := path.Parent().Last().Key
		return !isExternal(path) && (IsKey(key) || isCollection(key) && key != "secrets")
	}
	key, parent := path.Last().Key, path.Parent().Last().Key
	switch {
	case parent == "images": // the key is an image's name
		return false
	case IsKey(key):
		// Next to the name of a Secret, secretKey names one of its entries.
		return !isReference(wordsOf(parent))
	case key == "value":
		return IsKey(parent) || isCollection(parent)
	}
	// "passwords" has one for each user, but "credentials" also has the user's name.
	return isCollection(parent) && key != "key" && !isReference(wordsOf(key)) && (!mayNameSecret(parent) || !isIdentifier(key))
}

// isExternal reports whether a path leads to a name in a layer's list of external objects.
func isExternal(path fieldpath.Path) bool {
	return path.Last().IsIndex() && path.Parent().Parent().Last().Key == "external"
}

// IsField is IsPath for a field of an object of some kind.
func IsField(kind string, field fieldpath.Path) bool {
	return IsPath(field) || kind == "Secret" && field.HasPrefix(fieldpath.Of("data"))
}

// isBelowSecretKey is a wider rule than IsPath: any key on the way counts.
func isBelowSecretKey(path fieldpath.Path) bool {
	key := path.Last().Key
	return !isReference(wordsOf(key)) && !isIdentifier(key) && key != "key" &&
		slices.ContainsFunc(path.Parent(), func(step fieldpath.Step) bool { return IsKey(step.Key) || isCollection(step.Key) })
}

func isCollection(key string) bool {
	return slices.ContainsFunc(collectionKeys, func(name string) bool { return strings.EqualFold(name, key) })
}

func isReference(words []string) bool {
	return len(words) > 0 && (slices.Contains(words, "existing") || slices.Contains(referenceWords, words[len(words)-1]) ||
		endsInAny(strings.Join(words, ""), referenceEndings))
}

func isIdentifier(key string) bool { return slices.Contains(identifierWords, lastWord(key)) }

// mayNameSecret reports whether charts use a key both for a credential and for
// the name of a Secret, as they do with adminSecret.
func mayNameSecret(key string) bool {
	words := mainWords(key)
	return len(words) > 0 && slices.Contains([]string{"secret", "secrets", "credential", "credentials"}, words[len(words)-1])
}

func endsInAny(text string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
}

func lastWord(key string) string {
	if words := wordsOf(key); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}

// wordsOf splits dbPassword2, DB_PASSWORD and DBPassword into "db" and
// "password". It drops a number at the end.
func wordsOf(key string) (words []string) {
	if !strings.HasSuffix(key, "64") {
		key = strings.TrimRight(key, "0123456789")
	}
	isUpper := func(i int) bool { return 'A' <= key[i] && key[i] <= 'Z' }
	start := 0
	for i := 0; i <= len(key); i++ {
		isEnd := i == len(key) || !isAlphanumeric(key, i)
		startsWord := !isEnd && i > start && isUpper(i) && (!isUpper(i-1) || i+1 < len(key) && unicode.IsLower(rune(key[i+1])))
		if (isEnd || startsWord) && i > start {
			words, start = append(words, strings.ToLower(key[start:i])), i
		}
		if isEnd {
			start = i + 1
		}
	}
	return words
}

// isAlphanumeric is false for an index outside the text.
func isAlphanumeric(text string, i int) bool {
	return 0 <= i && i < len(text) && ('0' <= text[i] && text[i] <= '9' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z')
}
