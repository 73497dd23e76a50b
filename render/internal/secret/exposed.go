package secret

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// To hide a value in doubt costs little. To warn of it costs the reader's trust.
// So the rules in this file are narrower than those by which Of hides.

// Exposure is a place that holds a credential in clear.
type Exposure struct {
	Field fieldpath.Path
	// Key is the variable, flag or key that the credential is given to. It is ""
	// for one that is recognised by its form, such as a password in a URL.
	Key string
}

// Exposed returns the places in an object or in a chart's values that very likely
// hold a credential, in order. namesSecret reports whether a Secret has a name.
func Exposed(data any, namesSecret func(string) bool) []Exposure {
	s := exposureSearch{path: make(fieldpath.Path, 0, 16), namesSecret: namesSecret}
	s.walk(data, nil)
	slices.SortFunc(s.found, func(a, b Exposure) int { return a.Field.Compare(b.Field) })
	return s.found
}

type exposureSearch struct {
	path        fieldpath.Path // of the value being walked; reused
	namesSecret func(string) bool
	found       []Exposure
}

// keysWithoutCredentials are those whose values are labels, ciphertext or the keys of a Secret.
var keysWithoutCredentials = []string{
	"labels", "podLabels", "matchLabels", "selector", "nodeSelector", "encryptedData", "sops",
	"secretKeys", "secretKeyNames", "keyMapping", "keyNames", "keys", "existingSecret", "openAPIV3Schema",
}

// walk is given the map or list that holds the data, since a neighbour can name a value.
func (s *exposureSearch) walk(data, container any) {
	switch value := data.(type) {
	case manifest.Map:
		for key, field := range value {
			if !slices.Contains(keysWithoutCredentials, key) {
				s.walkAt(fieldpath.Step{Key: key, Index: -1}, field, data)
			}
		}
	case []any:
		for i, item := range value {
			s.walkAt(fieldpath.Step{Index: i}, item, data)
		}
	default:
		if text := scalarText(data); text != "" {
			s.scalar(text, container)
		}
	}
}

func (s *exposureSearch) walkAt(step fieldpath.Step, data, container any) {
	s.path = append(s.path, step)
	s.walk(data, container)
	s.path = s.path[:len(s.path)-1]
}

func (s *exposureSearch) scalar(text string, container any) {
	if key := s.credentialKey(container); key != "" && s.isExposed(key, text) {
		s.found = append(s.found, Exposure{slices.Clone(s.path), key})
		return
	}
	for _, c := range inText(text) {
		if !c.isDoubtful && (c.key == "" && !isStandIn(c.text) || c.key != "" && s.isExposed(c.key, c.text)) {
			s.found = append(s.found, Exposure{slices.Clone(s.path), c.key})
			return
		}
	}
}

// credentialKey returns the key that says that the current scalar is a credential, or "".
func (s *exposureSearch) credentialKey(container any) string {
	last, parent := s.path.Last(), s.path.Parent().Last().Key
	name := ""
	if last.Key == "value" {
		name = manifest.String(container, "name")
	} else if last.IsIndex() && last.Index > 0 {
		if flag := manifest.String(manifest.Items(container)[last.Index-1]); strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") {
			name = flag
		}
	}
	switch {
	case mayHoldKey(name) && IsKey(name):
		return name
	case parent == "stringData" && !IsKey(last.Key), !mayHoldKey(last.Key) && !mayHoldKey(parent), !IsPath(s.path):
		return ""
	case last.IsIndex() || last.Key == "value" || !IsKey(last.Key):
		return parent
	case strings.HasSuffix(last.Key, "Key") && pointsAtSecret(container):
		return ""
	}
	return last.Key
}

// pointsAtSecret reports whether a map says where a Secret is. Then its keys,
// such as accessKey, name the entries of that Secret.
func pointsAtSecret(container any) bool {
	for key, field := range manifest.Fields(container) {
		if key == "remoteRef" || (key == "secretName" || key == "existingSecret") && scalarText(field) != "" {
			return true
		}
	}
	return false
}

var (
	// standIn matches what stands for a credential that is kept elsewhere or filled in later.
	standIn = pattern(`(?i)^(?:ENC\[|\{cipher\}|ref\+|(?:vault|env|file|secret|secrets|sm|ssm|berglas|op|arn|k8s):|projects/|@Microsoft\.KeyVault|` +
		"[<`]|[%#]\\{|\\$(?:[a-z_]\\w*|\\d|__\\w+\\{.*)$|%\\(?\\w+(?:%|\\)s)$|__\\w+__$|@\\w+@$|[*x.]+$|-\\w+$|--|/[\\w./-]+\\.\\w+$)|\\$[({]|\\{\\{")
	// switchValue matches the values of a setting that is about a credential, and is not one.
	switchValue = pattern(`(?i)^(?:true|false|yes|no|on|off|none|nil|null|~|auto|(?:en|dis)abled?|required|optional|-?\d{1,3}|\d+[smhd]|""|'')$`)
	// plainName matches the name of a Secret, a key or a variable.
	plainName = pattern(`^[a-z]+\d?(?:[A-Z][a-z]+)*$|^[A-Z]+(?:_[A-Z0-9]+)+$|^(?:[a-z0-9]+[-._/:])*[a-z]{2,}\d?(?:[-._/:][a-z0-9]+)+$|^(?:[a-z0-9]+[-._/:])+[a-z]{2,}$`)
	uuid      = pattern(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	plainURL  = pattern(`^(?:jdbc:)?[a-z][a-z0-9+]*://`)
	// authorization matches the value of an HTTP header that carries a credential.
	authorization = pattern(`(?i)^(?:basic|bearer|token) +[\w.~+/=-]{8,}$`)

	// A key with one of these words has a fingerprint of a credential as its value.
	fingerprintWords = []string{"checksum", "digest"}
	// A key that ends in one of these always holds a secret itself, and never a Secret's name.
	valueSecretEndings = []string{"clientsecret", "jwtsecret", "sessionsecret", "cookiesecret", "apisecret", "appsecret", "sharedsecret", "signingsecret"}
)

func isStandIn(text string) bool { return !isLiteral(text) || standIn().MatchString(text) }

// isExposed reports whether the value of a credential's key is the credential itself.
func (s *exposureSearch) isExposed(key, text string) bool {
	text = strings.TrimSpace(text)
	words := mainWords(key)
	joined := strings.Join(words, "")
	switch {
	case isStandIn(text), switchValue().MatchString(text), plainURL().MatchString(text),
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(fingerprintWords, word) }):
		return false
	case endsInAny(joined, []string{"dsn", "connectionstring"}): // only its password counts
		return false
	case strings.HasSuffix(joined, "authorization"):
		return authorization().MatchString(text)
	case endsInAny(joined, valueSecretEndings):
		return !s.namesSecret(text)
	case mayNameSecret(key) || isCollection(key) && !strings.EqualFold(key, "passwords"):
		return !s.namesSecret(text) && !strings.ContainsAny(text, " \n") && (!plainName().MatchString(text) || uuid().MatchString(text))
	case strings.HasSuffix(joined, "secretkey") && key != strings.ToUpper(key): // often a key in a Secret
		return !plainName().MatchString(text) || uuid().MatchString(text)
	}
	return true
}

var (
	// expression matches code: a call, an index, a variable's field, or a sentence.
	expression = pattern(`^[\w.]+[(\[]|^[a-z_]+\.[a-z_.]+$|^\w+\)$|\s`)
	comment    = pattern(`^\s*(?:#|//|;|\*|-- )`)
)

// isDoubtfulAssignment judges a line that reads before + key + separator + rest,
// where rest starts with the value.
func isDoubtfulAssignment(before, key, separator, rest, value string) bool {
	value, _, _ = strings.Cut(strings.TrimSpace(value), " #")
	switch {
	case comment().MatchString(before), strings.HasPrefix(rest, "="), strings.HasSuffix(before, "${"):
		return true
	case strings.IndexAny(strings.TrimPrefix(rest, "\\"), `"'`) == 0:
		return strings.Contains(value, " ") && strings.TrimSpace(before) != ""
	case strings.TrimSpace(separator) == ":" && strings.Trim(before, " \t-") != "": // "wrong password: retry"
		return true
	case strings.TrimSpace(separator) == "" && ordinary().MatchString(value): // "pass --token to log in"
		return true
	}
	return expression().MatchString(value) || strings.EqualFold(value, key) && !strings.Contains(separator, ":")
}
