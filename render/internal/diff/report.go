package diff

import (
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/output"
)

// Report is the whole comparison, in the order in which to read it.
type Report struct {
	Fleet string
	// Dir is the fleet's folder in a run over several, and otherwise "".
	Dir string
	// Baseline names what the fleet was compared with, such as "branch rendered".
	Baseline string
	// Notes are what a reader must know about the comparison itself.
	Notes       []string
	Diagnostics diag.List
	// Held are the tenants on hold. Notes describe them too.
	Held []output.Held
	// Outcomes are the tenants' results, where the baseline is their clusters.
	Outcomes []Outcome
	// Failed says that errors left nothing to compare.
	Failed bool
	// Partial says that a selection left other tenants out.
	Partial bool

	// Tenants are all that were compared, by name, changed or not.
	Tenants []*ComparedTenant
	// Files counts the files that differ, in meaning or only in form.
	Files    int
	Restarts int // workloads, over all tenants
	// Risks and Changes are each about one object, for programs.
	Risks   []Risk
	Changes []Change
	// Alerts and Entries say the same for people, grouped across objects.
	Alerts  []Risk
	Entries []Entry

	// Preview is what the unreleased edits in schema/ will change, or nil.
	Preview *Report

	roster *roster
}

// Action says what became of a tenant, an object or a field.
type Action string

// Only a tenant is ever Unchanged.
const (
	Added     Action = "added"
	Removed   Action = "removed"
	Changed   Action = "changed"
	Unchanged Action = "unchanged"
)

// ComparedTenant is one tenant of the baseline or of the fleet.
type ComparedTenant struct {
	Name, Namespace, Cluster, Wave string
	Action                         Action
	Restarts                       int // workloads

	owners []*owner // of its files
}

// Change is what happens to one field of one object, or to a whole object, in
// all tenants where anything does. A tenant's move has no Kind, and its Field is
// "cluster", "namespace" or "folder".
type Change struct {
	Group, Kind     string
	Namespace, Name Text
	Field           Text // "" for the whole object
	Hazard          Hazard
	Audience
	// Variants have different values, the most common first.
	Variants []Variant

	path  path
	edits []*edit // in tenant order
}

// Variant is a change with one pair of values.
type Variant struct {
	Action Action
	// From and To are JSON, or "" for no value. Both are "" for lines that change
	// alike in texts that otherwise differ between tenants.
	From, To Text
	// Hunks are the lines that differ, where both values have several.
	Hunks []Hunk
	// Reordered says that From and To are the keys of a list's items.
	Reordered bool
	// Secret says that the values are a Secret's, and that From and To only stand in for them.
	Secret bool
	// HashOnly says that the values differ in content hashes alone.
	HashOnly bool
	// Equivalent says that the API server stores both values alike.
	Equivalent bool
	Hazard     Hazard
	Audience
	Members []Member

	summary []Line // in place of values, for an entry with Details
	edits   []*edit
}

// Hunk is one run of changed lines, with the lines around it that all of a
// variant's tenants share. Lines keep their line ends.
type Hunk struct {
	Above, Removed, Added, Below []Text
}

// Member is a variant in one tenant, with the values of its placeholders.
type Member struct {
	Tenant *ComparedTenant
	// Hashes are the values of the hash placeholders.
	Hashes []string
	// At is the index of an added list item, or the old line where each hunk starts.
	At []int
}

// Audience is the tenants that something applies to.
type Audience struct {
	Tenants []string // sorted
	// Who names them briefly: "all 212 in eu (group)".
	Who string
	// Rare says that they are few among many.
	Rare bool
}

// Risk is something that deserves a look before the changes do.
type Risk struct {
	Hazard Hazard
	// Kind and Name are "" where the risk is about whole tenants.
	Kind string
	Name Text
	// Others are the further objects that an alert is about, each as its kind and name.
	Others []Text
	Detail Text
	Audience
}

// Count returns the number of tenants that one thing happens to.
func (r *Report) Count(action Action) int {
	n := 0
	for _, t := range r.Tenants {
		if t.Action == action {
			n++
		}
	}
	return n
}
