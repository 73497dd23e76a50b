package output

import (
	"bytes"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// removals finds the tenants, and the objects that take data with them, that
// would leave the output without consent.
func (c *comparison) removals() (diag.List, error) {
	if c.options.AllowRemoval {
		return nil, nil
	}
	before, next := c.previous.index, c.plan.next
	staying := make(map[placement]bool, len(next.entries))
	// Helm deletes an object that leaves the release, even if a hook has its name.
	stayingAsHook := map[placement]bool{}
	for _, entry := range next.entries {
		if next.isHook(entry) {
			stayingAsHook[next.place(entry)] = true
		} else {
			staying[next.place(entry)] = true
		}
	}
	var leaving []Entry
	var paths []string
	published := make(map[string]bool, len(before.tenants))
	for _, entry := range before.entries {
		if entry.unfinished {
			continue
		}
		for _, name := range entry.Tenants {
			published[name] = true
		}
		if entry.IsWrapper() || staying[before.place(entry)] || before.isHook(entry) && stayingAsHook[before.place(entry)] {
			continue
		}
		// A tenant that leaves as a whole is reported, or has consented, as a whole.
		entry.Tenants = filterNames(entry.Tenants, func(name string) bool { return next.tenants[name].Name != "" })
		if entry.Tenants != nil {
			leaving, paths = append(leaving, entry), append(paths, entry.Path)
		}
	}

	findings := c.renamedReleases()
	for _, tenant := range c.plan.Removed {
		if published[tenant.Name] {
			findings = append(findings, c.tenantRemoval(tenant.Name)...)
		}
	}
	contents, err := c.previous.store.read(paths)
	if err != nil {
		return nil, err
	}
	for i, entry := range leaving {
		if stayingAsHook[before.place(entry)] && holdsHook(contents[i], entry.Path) {
			continue
		}
		if c.becomesExternal(entry) {
			findings = append(findings, c.needsKeeping(entry, "%s is now external, but it leaves the output, so a prune would delete it"))
		} else if loss := whatIsLost(entry, contents[i]); loss != "" && !c.isHookOfOldDeployer(entry, contents[i]) {
			findings = append(findings, c.objectRemoval(entry, loss))
		}
	}
	return append(findings, c.movesToAdministrator()...), nil
}

// tenantRemoval is nil if the tenant's own file consents.
func (c *comparison) tenantRemoval(name string) diag.List {
	var d diag.Diagnostic
	switch tenant := c.tenants[name]; {
	case tenant == nil:
		d = diag.New(diag.Removal, diag.Pos{}, "a tenant that is no longer in the fleet would be removed from the output").
			WithHint("restore the tenant's file with \"retired: true\" in it, waive removal, or render with --allow-removal")
	case tenant.RetiredElsewhere.File != "":
		d = diag.New(diag.Removal, tenant.RetiredElsewhere, "a tenant that is retired outside its own file would be removed from the output").
			WithHint("put \"retired: true\" in the file of each tenant that should go, waive removal, or render with --allow-removal")
	default:
		return nil
	}
	d.Tenants = []string{name}
	return diag.List{d}
}

// isHookOfOldDeployer reports whether a file leaves only because the new deployer
// names hooks differently, or cannot run this one.
func (c *comparison) isHookOfOldDeployer(entry Entry, content []byte) bool {
	was, now := c.previous.index.tenants[entry.Tenants[0]], c.plan.next.tenants[entry.Tenants[0]]
	if was.isChart() == now.isChart() {
		return false
	}
	object, err := manifest.ParseFile(content, entry.Path)
	return err == nil && (object.IsRollbackOrDeleteHook() || object.IsHook() && (object.Is("batch", "Job") || object.Is("", "Pod")))
}

// whatIsLost says why removing an object needs consent, or returns "".
func whatIsLost(entry Entry, content []byte) string {
	// A PersistentVolume has a reclaim policy of its own, which decides about its data.
	if contents := entry.ID.Contents(); contents != "" && entry.ID.Kind != "PersistentVolume" {
		return "with " + contents
	}
	if bytes.Contains(content, []byte(manifest.ResourcePolicy)) {
		object, err := manifest.ParseFile(content, entry.Path)
		if err == nil && object.IsMarkedToKeep() {
			return "though it is marked " + manifest.ResourcePolicy + ": keep"
		}
	}
	return ""
}

func (c *comparison) objectRemoval(entry Entry, loss string) diag.Diagnostic {
	d := diag.New(diag.Removal, diag.Pos{}, "%s would be removed, %s", entry.ID, loss).
		WithHint("if that is meant, waive removal in fleet.waive or render with --allow-removal")
	d.Tenants, d.Kind, d.Name = entry.Tenants, entry.ID.Kind, entry.ID.Name
	d.Subject = generalName(entry.ID.Name, entry.Tenants[0])
	switch was, now := c.previous.index.tenants[entry.Tenants[0]], c.plan.next.tenants[entry.Tenants[0]]; {
	case was.Cluster != now.Cluster:
		d = d.WithNote("the tenant's cluster changes from %s to %s, and data does not move with it", was.Cluster, now.Cluster)
	case was.Namespace != now.Namespace:
		d = d.WithNote("the tenant's namespace changes from %s to %s, and data does not move with it", was.Namespace, now.Namespace)
	}
	return d
}
