package compile

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// warnOfMisnamedShared finds a shared file that no fleet uses, and that has nearly the name of
// a tenant without one. After such a rename or typo, the tenant loses its cluster and its hold.
func warnOfMisnamedShared(members []*member) {
	used := map[string]bool{}
	for _, m := range members {
		for name, file := range m.Fleet.SharedTenants() {
			used[path.Join(m.Dir, file)] = used[path.Join(m.Dir, file)] || m.Fleet.Tenant(name) != nil
		}
	}
	for _, m := range members {
		files := m.Fleet.SharedTenants()
		unused := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return used[path.Join(m.Dir, files[name])] })
		for i, t := range m.tenants[:m.selected] {
			if files[t.Name] != "" || t.Retired {
				continue
			}
			nearest := diag.Nearest(t.Name, unused)
			if j := slices.IndexFunc(unused, func(name string) bool {
				return strings.HasPrefix(name, t.Name+"-") || strings.HasPrefix(t.Name, name+"-")
			}); j >= 0 && nearest == "" {
				nearest = unused[j]
			}
			if nearest != "" {
				d := diag.New(diag.Input, diag.Pos{File: files[nearest]}, "no fleet has a tenant %s, and the tenant %s has no shared file", nearest, t.Name).
					WithHint("if they are one customer, give the files one name; if not, add an empty shared file for %s", t.Name)
				d.Severity = diag.Warning
				memberTenant{m, i}.report(d)
			}
		}
	}
}
