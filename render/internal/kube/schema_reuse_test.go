package kube

import (
	"strings"
	"testing"
)

func TestAValidSpecExcusesNoOtherName(t *testing.T) {
	const nameRule = "metadata: {type: object, properties: {name: {type: string, maxLength: 4}}}"
	for rule, text := range map[string]string{
		"of the metadata": strings.Replace(databaseCRD, "\n          spec:", "\n          "+nameRule+"\n          spec:", 1),
		"in CEL":          strings.Replace(databaseCRD, "\n        properties:", "\n        x-kubernetes-validations: [{rule: size(self.metadata.name) < 5}]\n        properties:", 1),
		"of the server":   databaseCRD,
	} {
		server, valid := withCRD(t, text), database(t, "engine: a")
		expect(t, server.Create(valid.With("acme", "metadata", "name")))
		name := "globex"
		if text == databaseCRD {
			name = "Globex"
		}
		if !server.Create(valid.With(name, "metadata", "name")).HasErrors() {
			t.Errorf("%s passed the rule %s", name, rule)
		}
	}
}

func TestAnInvalidSpecIsRefusedUnderEachName(t *testing.T) {
	server := withDatabases(t)
	for _, name := range []string{"acme", "globex"} {
		expect(t, server.Create(database(t, "").With(name, "metadata", "name")), "spec.engine: engine is required")
	}
}
