package compile

import (
	"context"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// checkWithNeighbours checks again each tenant that refers to something missing,
// now with the objects that other fleets render in its namespaces.
func checkWithNeighbours(ctx context.Context, members []*member) error {
	type neighbour struct {
		of   *member
		file File
	}
	files := map[place][]neighbour{}
	for _, m := range members {
		for i, o := range m.outcomes {
			for _, file := range o.files() {
				if at := (place{m.tenants[i].Cluster, file.ID.Namespace}); at.namespace != "" {
					files[at] = append(files[at], neighbour{m, file})
				}
			}
		}
	}
	for _, m := range members {
		again := *m.compiler
		again.neighbours, again.Progress = map[string][]File{}, nil
		var tenants []*fleet.Tenant
		var indexes []int
		for i, t := range m.tenants[:m.selected] {
			if !slices.ContainsFunc(m.outcomes[i].findings, isDangling) {
				continue
			}
			for _, namespace := range m.outcomes[i].namespaces(t) {
				for _, n := range files[place{t.Cluster, namespace}] {
					if n.of != m {
						again.neighbours[t.Name] = append(again.neighbours[t.Name], n.file)
					}
				}
			}
			if again.neighbours[t.Name] != nil {
				tenants, indexes = append(tenants, t), append(indexes, i)
			}
		}
		outcomes, stopped, err := again.outcomes(ctx, tenants)
		if err != nil {
			return err
		}
		for j, i := range indexes {
			// A waiver that a run on this fleet alone needs must still count as used.
			for _, d := range m.outcomes[i].findings {
				if d.Severity = diag.Off; isDangling(d) {
					outcomes[j].findings = append(outcomes[j].findings, d)
				}
			}
			m.outcomes[i] = outcomes[j]
		}
		m.stopped = append(m.stopped, stopped...)
	}
	return nil
}

func isDangling(d diag.Diagnostic) bool { return d.Code == diag.DanglingReference }

func (o *outcome) files() []File {
	files := slices.Clone(o.own)
	for _, file := range o.shared {
		files = append(files, file.File)
	}
	return files
}

func (o *outcome) namespaces(t *fleet.Tenant) []string {
	namespaces := []string{t.Namespace}
	for _, file := range o.files() {
		namespaces = append(namespaces, file.ID.Namespace)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

func (c *compiler) neighboursOf(t *fleet.Tenant) (objects []manifest.Object) {
	for _, file := range c.neighbours[t.Name] {
		// An encrypted file need not name its namespace.
		if o, err := manifest.ParseFile(file.Data, file.Path); err == nil && !o.IsRollbackOrDeleteHook() {
			objects = append(objects, o.With(file.ID.Namespace, "metadata", "namespace"))
		}
	}
	return objects
}
