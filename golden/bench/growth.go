//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// These comparisons show that cost follows the work, and not the number of copies of it.

const (
	growthSchema = "package app\nfleet: {name: \"shop\", kubeVersion: \"" + kubeVersion + "\"}\n"
	// needsSecret gives each tenant one warning.
	needsSecret = `app: objects: account: {apiVersion: "v1", kind: "ServiceAccount", metadata: name: "shop", imagePullSecrets: [{name: "registry"}]}` + "\n"
	usesChart   = "app: helm: shop: chart: \"chart\"\n"
	chartYAML   = "{apiVersion: v2, name: shop, version: 1.0.0}\n"
)

// appObjects is a ConfigMap, a Deployment that uses it, and its Service.
const appObjects = `{apiVersion: v1, kind: ConfigMap, metadata: {name: config-@}, data: {a: b}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app-@}
spec:
  selector: {matchLabels: {app: app-@}}
  template:
    metadata: {labels: {app: app-@}}
    spec: {containers: [{name: app, image: "app:1", envFrom: [{configMapRef: {name: config-@}}]}]}
---
{apiVersion: v1, kind: Service, metadata: {name: app-@}, spec: {selector: {app: app-@}, ports: [{port: 80}]}}
---
`

const roleObjects = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: role-@}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: role-@}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: role-@}
subjects: [{kind: User, name: user-@}]
---
`

const crdHead = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.group@.example.com}
spec:
  group: group@.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
`

func withNumber(i int, text string) string { return strings.ReplaceAll(text, "@", fmt.Sprint(i)) }

// numbered repeats a text, with its number in place of each @.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(withNumber(i, text))
	}
	return all.String()
}

// layout is the files of a fleet. One with @ in its name exists many times.
type layout map[string]string

func (b *bench) write(n int, l layout) (*fleet, error) {
	dir, err := os.MkdirTemp(b.dir, fmt.Sprintf("size-%d-", n))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for name, text := range l {
		if !strings.Contains(name, "@") {
			files[name] = text
			continue
		}
		for i := range n {
			files[withNumber(i, name)] = withNumber(i, text)
		}
	}
	return &fleet{dir: dir}, writeFiles(dir, files)
}

func (b *bench) sized(n int) int { return max(2, int(float64(n)*b.scale)) }

var growths = []struct {
	what      string
	hasErrors bool
	layout    func(n int) layout
}{
	{"teams", false, func(n int) layout {
		return layout{
			"schema/app.cue":        growthSchema + needsSecret + numbered(n, "fleet: teams: team@: {dir: \"team@\", namespaces: [\"t@\"]}\n"),
			"tenants/team@/t@.yaml": "files: {a: _files/a}\n", "tenants/team@/_files/a": "a",
		}
	}},
	{"waivers", false, func(n int) layout {
		waivers := numbered(n, "\t{check: \"dangling-reference\", tenant: \"t@\", reason: \"made elsewhere\"},\n")
		return layout{"schema/app.cue": growthSchema + needsSecret + "fleet: waive: [\n" + waivers + "]\n", "tenants/t@.yaml": ""}
	}},
	{"apps in one tenant, with hashed ConfigMaps", false, func(n int) layout {
		return layout{
			"schema/app.cue": growthSchema + usesChart + "app: configRollout: \"hash\"\n", "tenants/acme.yaml": "",
			"schema/chart/Chart.yaml": chartYAML, "schema/chart/templates/apps.yaml": numbered(n, appObjects),
		}
	}},
	{"wrong settings in one tenant", true, func(n int) layout {
		return layout{
			"schema/app.cue":    growthSchema + needsSecret + "#Config: sizes: [string]: int & >0\n",
			"tenants/acme.yaml": "config:\n  sizes:\n" + numbered(n, "    size@: -@\n"),
		}
	}},
	{"invalid objects in one tenant", true, func(n int) layout {
		objects := numbered(n, "  o@:\n    apiVersion: v1\n    kind: ConfigMap\n    metadata: {name: Wrong_@}\n")
		return layout{"schema/app.cue": growthSchema + needsSecret, "tenants/acme.yaml": "objects:\n" + objects}
	}},
	{"invalid objects in one template", true, func(n int) layout {
		return withTemplate(numbered(n, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: Wrong_@\n---\n"))
	}},
	{"invalid variables in one container", true, func(n int) layout {
		const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: shop}\nspec:\n  containers:\n  - name: shop\n    image: shop:1\n    env:\n"
		return withTemplate(pod + numbered(n, "    - name: a=@\n      value: b\n"))
	}},
	{"misspelled references", false, func(n int) layout {
		return withTemplate(numbered(n, strings.Replace(appObjects, "config-@", "konfig-@", 1)))
	}},
	{"Services that select nothing", false, func(n int) layout {
		return withTemplate(numbered(n, strings.Replace(appObjects, "selector: {app: app-@}", "selector: {app: none-@}", 1)))
	}},
	{"roles with their bindings", false, func(n int) layout { return withTemplate(numbered(n, roleObjects)) }},
	{"pinned releases", false, func(int) layout {
		schema := growthSchema + needsSecret
		return layout{"schema/app.cue": schema, "releases/1.@.0/app.cue": schema, "tenants/t@.yaml": "release: 1.@.0\n"}
	}},
}

// withTemplate is one tenant, whose chart has one template.
func withTemplate(text string) layout {
	return layout{"schema/app.cue": growthSchema + usesChart, "tenants/acme.yaml": "", "schema/chart/Chart.yaml": chartYAML, "schema/chart/templates/all.yaml": text}
}

func (b *bench) growth() (rows []row, err error) {
	small := b.sized(300) // with fewer, start-up time hides a quadratic cost
	for _, g := range growths {
		var works []work
		for _, n := range []int{10 * small, small} {
			f, err := b.write(n, g.layout(n))
			if err != nil {
				return nil, err
			}
			works = append(works, work{name: fmt.Sprint("Validating ", n), do: func(string) (measurement, error) {
				used, err := execute(f.dir, "", b.fleetgen, "validate", "--no-cache")
				switch {
				case g.hasErrors && err == nil:
					return used, errors.New("it found no error")
				// A tenant that is stopped at a limit would look quick.
				case g.hasErrors && strings.Contains(err.Error(), "checked 1 tenant") && !strings.Contains(err.Error(), "[limit]"):
					return used, nil
				}
				return used, err
			}})
		}
		times, err := b.measure(works...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", g.what, err)
		}
		rows = append(rows, row{work: fmt.Sprintf("Validate %d %s", 10*small, g.what), ours: times[0], other: times[1], isSelf: true})
	}
	return rows, nil
}

func (b *bench) sharedCRDs() ([]row, error) {
	n := b.sized(1000)
	l := layout{
		"schema/app.cue": growthSchema + usesChart, "schema/chart/Chart.yaml": chartYAML, "schema/chart/templates/app.yaml": numbered(1, appObjects),
		"tenants/_defaults.yaml": "cluster: one\n", "tenants/t@.yaml": "",
	}
	for i := range 10 {
		l[withNumber(i, "schema/chart/crds/@.yaml")] = withNumber(i, crdHead) +
			numbered(1000, "          field@: {type: string, description: What field @ of a widget is for and what it takes.}\n")
	}
	f, err := b.write(n, l)
	if err != nil {
		return nil, err
	}
	first, again := b.command(f, "validate"), b.command(f, "validate")
	first.name, first.before = "The first run", func(int) error { return os.RemoveAll(os.Getenv("FLEETGEN_CACHE")) }
	times, err := b.measure(first, again)
	if err != nil {
		return nil, err
	}
	return []row{{work: fmt.Sprintf("Validate %d with 1 MiB of CRDs again, with no edit", n), ours: times[1], other: times[0], isSelf: true}}, nil
}

func (b *bench) sharedFileDiff() ([]row, error) {
	n, dashboard := b.sized(500), numbered(8000, "line @ of a dashboard\n")
	f, err := b.write(n, layout{
		"schema/app.cue":         growthSchema + `app: objects: files: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "files", data: tenant.files}`,
		"tenants/_defaults.yaml": "files: {dashboard: _files/dashboard}\n", "tenants/_files/dashboard": dashboard, "tenants/t@.yaml": "",
	})
	if err != nil {
		return nil, err
	}
	if _, err := b.command(f, "render", "--no-cache").do(""); err != nil {
		return nil, err
	}
	if err := writeFiles(f.dir, map[string]string{"tenants/_files/dashboard": strings.Replace(dashboard, "line 50 ", "row 50 ", 1)}); err != nil {
		return nil, err
	}
	f.tenants = make([]string, n) // only their number is used
	times, err := b.measure(b.command(f, "diff", "--no-cache", "--dir", "out"), b.render(f))
	if err != nil {
		return nil, err
	}
	memory := float64(times[0].memory) / float64(times[1].memory)
	return []row{{work: fmt.Sprintf("Diff %d after one line of a shared file changes (%.2f× the memory)", n, memory), ours: times[0], other: times[1], isSelf: true}}, nil
}
