package output

import (
	"bytes"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// keptFile is a file of another fleet that this run leaves as it is.
type keptFile struct {
	Entry
	fleet string
	// held are its tenants that are on hold.
	held []string
}

// keptByOthers is what other fleets keep in the output: for tenants that are on hold or
// not selected, or because the fleet is not in the run.
type keptByOthers struct {
	files map[placement]keptFile
	// indexes have only those tenants and their files.
	indexes []*index
}

// readKeptByOthers finds nothing for a fleet that stands alone. Unrelated fleets in one
// output may use one name for two clusters.
func (c *comparison) readKeptByOthers() (kept keptByOthers, err error) {
	if c.result.Dir == "" && c.result.Shared == "" || c.options.SkipChecks {
		return kept, nil
	}
	fleets, err := c.otherFleets()
	kept.files = map[placement]keptFile{}
	for _, other := range fleets {
		x := keptPart(c.options.Together, other)
		kept.indexes = append(kept.indexes, x)
		for _, entry := range x.entries {
			if !entry.IsWrapper() {
				held := filterNames(entry.Tenants, func(name string) bool { return x.tenants[name].Hold != "" })
				if at := x.place(entry); kept.files[at].held == nil {
					kept.files[at] = keptFile{entry, x.header.Fleet, held}
				}
			}
		}
	}
	return kept, err
}

// keptPart returns the tenants of an index that a run does not replace, with their files.
func keptPart(run []*compile.Result, x *index) *index {
	i := slices.IndexFunc(run, func(r *compile.Result) bool { return r.Fleet == x.header.Fleet })
	if i < 0 {
		return x
	}
	kept := &index{header: x.header, tenants: map[string]IndexedTenant{}}
	if run[i].Partial {
		maps.Copy(kept.tenants, x.tenants)
	}
	for _, t := range run[i].Tenants {
		delete(kept.tenants, t.Name)
		if line, isPublished := x.tenants[t.Name]; isPublished && t.Hold != "" {
			line.Hold = t.Hold
			kept.tenants[t.Name] = line
		}
	}
	for _, entry := range x.entries {
		if entry.Tenants = filterNames(entry.Tenants, func(name string) bool { return kept.tenants[name].Name != "" }); entry.Tenants != nil {
			kept.entries = append(kept.entries, entry)
		}
	}
	return kept
}

// publishedCollisions finds a changed file whose object another fleet keeps in the
// output. Compiling has already compared all that is rendered.
func (c *comparison) publishedCollisions() (findings diag.List, err error) {
	for i, file := range c.result.Files {
		other, isTaken := c.kept.files[c.plan.next.place(Entry{Tenants: file.Tenants, ID: file.ID})]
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

// listStillNeeded finds the objects that this fleet drops from _cluster/ or _sync/, and another still has.
func (c *comparison) listStillNeeded() {
	dropped := map[placement]bool{}
	for _, entry := range c.plan.dropped {
		if isOutsideTenants(entry.Path) {
			dropped[c.previous.index.place(entry)] = true
		}
	}
	others := slices.Clone(c.kept.indexes)
	for _, result := range c.options.Together {
		if result.Fleet != c.result.Fleet && len(dropped) > 0 {
			others = append(others, indexOf(result))
		}
	}
	for _, other := range others {
		for _, entry := range other.entries {
			if at := other.place(entry); dropped[at] {
				delete(dropped, at)
				c.plan.StillNeeded = append(c.plan.StillNeeded, entry.ID.String())
			}
		}
	}
}

func isOutsideTenants(file string) bool { return stage(file) != 1 }
