package drift

import (
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/output"
	"github.com/fleetgen/fleetgen/render/internal/parallel"
	"github.com/fleetgen/fleetgen/render/internal/wrapper"
)

// published is what the output has for one tenant.
type published struct {
	output.IndexedTenant
	// objects are all that its deployer applies, except for Helm's hooks.
	objects, hooks []manifest.Object
	// outsideRelease has the objects from crds/, which Helm does not record.
	outsideRelease map[manifest.ID]bool
	// forAdministrator has the objects in _cluster/ for its cluster.
	forAdministrator map[manifest.ID]bool
	// tools has its deployer, or else those for which _sync/ has an object.
	tools []fleet.Deployer
	// syncedBy has its objects in _sync/.
	syncedBy []manifest.ID
	// damage says why the tenant's files cannot be used, or is "".
	damage string
}

func (p *published) uses(tool fleet.Deployer) bool { return slices.Contains(p.tools, tool) }

func readTenants(from *output.Previous, selected []output.IndexedTenant) ([]*published, error) {
	tenants, byName := make([]*published, len(selected)), map[string]*published{}
	byCluster := map[string]map[manifest.ID]bool{}
	for i, t := range selected {
		if byCluster[t.Cluster] == nil {
			byCluster[t.Cluster] = map[manifest.ID]bool{}
		}
		tenants[i] = &published{IndexedTenant: t, outsideRelease: map[manifest.ID]bool{}, forAdministrator: byCluster[t.Cluster]}
		if byName[t.Name] = tenants[i]; t.Deployer != "" {
			tenants[i].tools = []fleet.Deployer{t.Deployer}
		}
	}

	var entries []output.Entry
	var paths []string
	for _, entry := range from.Entries() {
		folders := strings.SplitN(entry.Path, "/", 3)
		switch {
		case folders[0] == "_cluster" && len(folders) > 1:
			if objects := byCluster[folders[1]]; objects != nil {
				objects[entry.ID] = true
			}
		case folders[0] == "_sync" && len(folders) > 1:
			for _, name := range entry.Tenants {
				t, tool := byName[name], fleet.Deployer(folders[1])
				if t == nil {
					continue
				}
				if t.syncedBy = append(t.syncedBy, entry.ID); !t.uses(tool) {
					t.tools = append(t.tools, tool)
				}
			}
		case byName[entry.Tenants[0]] != nil:
			entries, paths = append(entries, entry), append(paths, entry.Path)
		}
	}
	contents, err := from.Read(paths...)
	if err != nil {
		return nil, err
	}
	objects, damage := make([]manifest.Object, len(entries)), make([]string, len(entries))
	parallel.Each(len(entries), func(i int) { objects[i], damage[i] = parseEntry(entries[i], contents[i]) })
	for i, entry := range entries {
		byName[entry.Tenants[0]].add(entry, objects[i], damage[i])
	}
	return tenants, nil
}

// parseEntry does not pass on the parser's message, which may quote a secret.
func parseEntry(entry output.Entry, content []byte) (o manifest.Object, damage string) {
	switch {
	case entry.IsUnfinished():
		return o, "the run that wrote " + entry.Path + " was interrupted"
	case len(content) == 0:
		return o, entry.Path + " is missing or empty"
	case entry.IsWrapper():
		return o, ""
	}
	o, err := manifest.ParseFile(content, entry.Path)
	if o = o.InNamespace(entry.ID.Namespace); err != nil || o.ID() != entry.ID {
		return o, entry.Path + " does not hold " + entry.ID.String()
	}
	return o, ""
}

func (p *published) add(entry output.Entry, o manifest.Object, damage string) {
	isIn := func(folder string) bool {
		return p.HelmRelease != "" && path.Dir(entry.Path) == path.Join(p.Path, folder)
	}
	switch {
	case p.damage != "":
	case damage != "":
		p.damage = "the output is incomplete: " + damage + "; render it again"
	case entry.IsWrapper():
	case isIn(wrapper.HooksFolder):
		p.hooks = append(p.hooks, o)
	default:
		p.objects, p.outsideRelease[entry.ID] = append(p.objects, o), isIn(wrapper.CRDsFolder)
	}
}
