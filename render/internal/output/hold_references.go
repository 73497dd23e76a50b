package output

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// namespace is one of a cluster.
type namespace struct{ cluster, name string }

// byNamespace has files by the namespace of their objects.
type byNamespace map[namespace][]compile.File

func (to byNamespace) add(tenants map[string]IndexedTenant, file compile.File) {
	at := namespace{tenants[file.Tenants[0]].Cluster, file.ID.Namespace}
	to[at] = append(to[at], file)
}

// brokenByHolds finds the references between apps that a hold breaks. Compiling has
// checked a tenant on hold as it would render now, but its published files stay.
func (c *comparison) brokenByHolds() (findings diag.List, err error) {
	if len(c.held) == 0 || c.options.SkipChecks {
		return nil, nil
	}
	others, err := c.filesOfOthers()
	if err != nil || len(others) == 0 {
		return nil, err
	}
	rendered, published := byNamespace{}, byNamespace{}
	addRendered(rendered, c.result, func(string) bool { return true })
	addRendered(published, c.result, func(name string) bool { return !c.held[name] })
	if err := c.addPublished(published, c.previous.index, c.isHeld); err != nil {
		return nil, err
	}
	for _, h := range c.plan.Held {
		line := c.previous.index.tenants[h.Tenant]
		at := namespace{line.Cluster, line.Namespace}
		if h.Files == nil && !h.Failed || others[at] == nil {
			continue
		}
		known := dangling(at, line.External, others[at], rendered[at])
		for _, d := range dangling(at, line.External, others[at], published[at]) {
			if !slices.ContainsFunc(known, func(other diag.Diagnostic) bool { return other.Subject == d.Subject }) {
				d.Pos, d.Tenants, d.Field = c.tenants[h.Tenant].HoldPos, []string{h.Tenant}, nil
				findings = append(findings, d.WithNote("the hold keeps this app's published files, while another app in the namespace changes").
					WithHint("hold the tenant in each app, as with a hold in its shared file; or lift the hold"))
			}
		}
	}
	return findings, nil
}

// filesOfOthers returns what the other fleets have after this run.
func (c *comparison) filesOfOthers() (byNamespace, error) {
	all := byNamespace{}
	kept := map[string]map[string]IndexedTenant{}
	for _, x := range c.kept.indexes {
		kept[x.header.Fleet] = x.tenants
		if err := c.addPublished(all, x, func(string) bool { return true }); err != nil {
			return nil, err
		}
	}
	for _, result := range c.options.Together {
		if result.Fleet != c.result.Fleet {
			addRendered(all, result, func(name string) bool { return kept[result.Fleet][name].Name == "" })
		}
	}
	return all, nil
}

func addRendered(to byNamespace, result *compile.Result, takes func(tenant string) bool) {
	tenants := indexedTenants(result)
	for _, file := range result.Files {
		if slices.ContainsFunc(file.Tenants, takes) {
			to.add(tenants, file)
		}
	}
}

// addPublished reads only the namespaces that have a tenant on hold.
func (c *comparison) addPublished(to byNamespace, x *index, takes func(tenant string) bool) error {
	hasHold := map[namespace]bool{}
	for name := range c.held {
		line := c.previous.index.tenants[name]
		hasHold[namespace{line.Cluster, line.Namespace}] = true
	}
	var entries []Entry
	var paths []string
	for _, entry := range x.entries {
		if hasHold[namespace{x.place(entry).cluster, entry.ID.Namespace}] && slices.ContainsFunc(entry.Tenants, takes) {
			entries, paths = append(entries, entry), append(paths, entry.Path)
		}
	}
	data, err := c.previous.store.read(paths)
	if err != nil {
		return err
	}
	for i, entry := range entries {
		to.add(x.tenants, compile.File{Path: entry.Path, Data: data[i], ID: entry.ID, Tenants: entry.Tenants})
	}
	return nil
}

func dangling(at namespace, external map[string][]string, files ...[]compile.File) diag.List {
	var objects []manifest.Object
	for _, file := range slices.Concat(files...) {
		// An encrypted file need not name its namespace.
		if o, err := manifest.ParseFile(file.Data, file.Path); err == nil {
			objects = append(objects, o.With(at.name, "metadata", "namespace"))
		}
	}
	return check.Dangling(at.name, external, objects)
}
