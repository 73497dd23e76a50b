package factor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue/format"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// ElsewhereFile says what an imported fleet expects its clusters to have.
const ElsewhereFile = "schema/imported.cue"

// Elsewhere is what the tenants need and do not render.
type Elsewhere struct {
	// Kinds have no CRD in the fleet.
	Kinds []string
	// Secrets holds the tenants that need each name, which may have a NameMark.
	Secrets map[string][]string
}

// SecretsByPattern turns each tenant's names into Elsewhere.Secrets. A name
// gets a NameMark where more tenants then have the same.
func SecretsByPattern(names map[string][]string) map[string][]string {
	patternOf := func(name, tenant string) string { return strings.Join(splitAtWord(name, tenant), NameMark) }
	votes := map[string]int{}
	for tenant, own := range names {
		for _, name := range own {
			if votes[name]++; patternOf(name, tenant) != name {
				votes[patternOf(name, tenant)]++
			}
		}
	}
	secrets := map[string][]string{}
	for _, tenant := range slices.Sorted(maps.Keys(names)) {
		for _, name := range names[tenant] {
			if pattern := patternOf(name, tenant); votes[pattern] > votes[name] {
				name = pattern
			}
			secrets[name] = append(secrets[name], tenant)
		}
	}
	return secrets
}

// File writes ElsewhereFile, for a fleet of so many tenants.
func (e Elsewhere) File(tenants int) ([]byte, error) {
	var imports, body string
	if len(e.Kinds) > 0 {
		body += "\n// The fleet has no CRD for these kinds, so their objects are not checked. Get each CRD\n" +
			"// with \"fleetgen vendor --crds\" or \"fleetgen probe\", and then remove its waiver.\nfleet: namedWaivers: {\n"
		for _, kind := range e.Kinds {
			body += fmt.Sprintf("%s: {check: %q, kind: %s, reason: \"imported without its CRD\"}\n", cueLabel(kind), diag.UnknownKind, cueValue(kind))
		}
		body += "}\n"
	}
	if len(e.Secrets) > 0 {
		body += "\n// Objects refer to these Secrets, and the chart does not render them. Check that each one\n" +
			"// exists in the cluster: a misspelt name would be here too.\napp: external: Secret: [\n"
		for _, pattern := range slices.Sorted(maps.Keys(e.Secrets)) {
			switch users := e.Secrets[pattern]; len(users) {
			case tenants:
				body += cuePattern(pattern) + ",\n"
			case 1:
				body += fmt.Sprintf("if tenant.name == %q {%s},\n", users[0], cuePattern(pattern))
			default:
				imports = "\nimport \"list\"\n"
				body += fmt.Sprintf("if list.Contains(%s, tenant.name) {%s},\n", wrappedList(users), cuePattern(pattern))
			}
		}
		body += "]\n"
	}
	return format.Source([]byte("// What \"fleetgen import\" assumed that the clusters have. Edit this file as you learn more.\npackage app\n" + imports + body))
}

func wrappedList(names []string) string {
	const perLine = 8
	var lines []string
	for chunk := range slices.Chunk(names, perLine) {
		lines = append(lines, `"`+strings.Join(chunk, `", "`)+`"`)
	}
	if len(lines) == 1 {
		return "[" + lines[0] + "]"
	}
	return "[\n" + strings.Join(lines, ",\n") + ",\n]"
}
