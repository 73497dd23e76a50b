package output

import (
	"bytes"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// publishedCollisions finds, in a run over several fleets, a changed file whose object another
// fleet keeps in the output: for a tenant that is on hold or not selected, or because that fleet
// is not in the run. Compiling has already compared all that is rendered.
func (c *comparison) publishedCollisions() (findings diag.List, err error) {
	if c.result.Dir == "" {
		return nil, nil
	}
	fleets, err := c.otherFleets()
	if err != nil {
		return nil, err
	}
	type holder struct {
		Entry
		fleet string
	}
	kept := map[placement]holder{}
	for _, other := range fleets {
		stays := keptTenants(c.options.Together, other)
		for _, entry := range other.entries {
			if !entry.IsWrapper() && slices.ContainsFunc(entry.Tenants, func(name string) bool { return stays[name] }) {
				kept[other.place(entry)] = holder{entry, other.header.Fleet}
			}
		}
	}
	for i, file := range c.result.Files {
		other, isTaken := kept[c.plan.next.place(Entry{Tenants: file.Tenants, ID: file.ID})]
		if !isTaken || c.pathStates[i].state == same {
			continue
		}
		if isOutsideTenants(file.Path) && isOutsideTenants(other.Path) {
			contents, err := c.previous.store.read([]string{other.Path})
			if err != nil {
				return nil, err
			} else if bytes.Equal(contents[0], file.Data) {
				continue
			}
		}
		d := diag.New(diag.Collision, file.Origin, "%s is in the same cluster already, from fleet %s", file.ID, other.fleet).
			WithNote("it is in %s, which this run leaves as it is", other.Path).
			WithHint("render that fleet's tenant in the same run, with no hold on it; or give the object another name")
		d.Tenants, d.Kind, d.Name = file.Tenants, file.ID.Kind, file.ID.Name
		findings = append(findings, d)
	}
	return findings, nil
}

// keptTenants returns the tenants of an index whose files a run does not replace.
func keptTenants(run []*compile.Result, x *index) map[string]bool {
	i := slices.IndexFunc(run, func(r *compile.Result) bool { return r.Fleet == x.header.Fleet })
	kept := map[string]bool{}
	for name := range x.tenants {
		kept[name] = i < 0 || run[i].Partial
	}
	for j := 0; i >= 0 && j < len(run[i].Tenants); j++ {
		kept[run[i].Tenants[j].Name] = run[i].Tenants[j].Hold != ""
	}
	return kept
}

func isOutsideTenants(file string) bool { return stage(file) != 1 }
