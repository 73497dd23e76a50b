package compile

import (
	"errors"
	"io/fs"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/facts"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Result is a compiled fleet. With errors among its diagnostics it may lack
// files, and must not be written.
type Result struct {
	Fleet  string // fleet.name
	Branch string // fleet.branch
	Shared string // fleet.shared, or ""

	// Loaded is the fleet as it was read. It is nil in a result that no fleet was compiled for.
	Loaded *fleet.Fleet

	// Dir is the fleet's folder in a run over several, and otherwise "".
	Dir string

	// Tenants are the selected tenants by name, the retired ones included.
	Tenants []TenantSummary
	// Partial says that a selection left the fleet's other tenants out.
	Partial bool
	// Unreleased finds edits in schema/ that some tenants do not get. It is nil in a
	// result that no fleet was compiled for.
	Unreleased func() *fleet.Unreleased
	// Files are the manifests by path: the tenants' own, _cluster and _sync.
	Files []File

	// Diagnostics are merged, and have been through Rules.
	Diagnostics diag.List
	// Rules are for findings made later, against a previous output.
	Rules diag.Rules
	// ImageRules holds the overrides and mirrors that matched an image of some tenant.
	ImageRules map[manifest.Image]bool
	// CRDs are those of schema/crds. The app's own are among Files.
	CRDs *kube.CRDs
	// Settings is how later stages learn a tenant's secret settings.
	Settings Settings

	source fs.FS
	// factsOf is nil in a result that no fleet was compiled for.
	factsOf func(tenant string) *facts.Facts
	// without is set if any tenant is on hold.
	without func(held map[string]bool) *Result
}

// TenantSummary is what the rest of the tool needs to know of a tenant.
type TenantSummary struct {
	Name      string
	File      string // its own layer
	Cluster   string
	Namespace string
	Path      string // its output folder; "" when retired or failed
	Wave      string
	Release   string
	Groups    []string
	Dirs      []string // the folders between tenants/ and File
	Tags      map[string]string

	// Deployer is "" unless a layer sets it. HelmRelease is "" unless that is helm.
	Deployer    fleet.Deployer
	HelmRelease string
	// Tools has Deployer, or else the tools in fleet.sync. It is empty where neither names one.
	Tools []fleet.Deployer

	KubeVersion kube.Version
	Retired     bool
	// RetiredElsewhere is where a layer other than File retires the tenant, if one does.
	RetiredElsewhere diag.Pos
	External         []External
	// Hold is the reason for a change freeze, or "". HoldPos is where it is set.
	Hold    string
	HoldPos diag.Pos
	// Failed says that errors kept the tenant from yielding objects at all.
	Failed bool
}

// External is an object that a tenant expects in its cluster, and does not render.
type External struct{ Kind, Name string }

// File is one manifest of the output.
type File struct {
	Path string
	Data []byte
	ID   manifest.ID
	// Tenants own the file: one, except in _cluster and _sync. Sorted.
	Tenants []string
	// Origin is where the user wrote the object.
	Origin diag.Pos
}

// IsWrapper reports whether the file is part of the chart around a tenant's manifests, and holds no object.
func (f File) IsWrapper() bool { return f.ID == manifest.ID{} }

// Label marks findings as this fleet's, if it is one of several.
func (r *Result) Label(findings diag.List) diag.List { return findings.InFleet(r.Fleet, r.Dir) }

// LabelError is Label for an error, which may be a diag.List.
func (r *Result) LabelError(err error) error {
	if findings, ok := errors.AsType[diag.List](err); ok {
		return r.Label(findings)
	}
	return err
}

// SharedFolders has Shared, if it is set.
func (r *Result) SharedFolders() []string {
	if r.Shared == "" {
		return nil
	}
	return []string{r.Shared}
}

// Active counts the selected tenants that are not retired.
func (r *Result) Active() int {
	n := 0
	for i := range r.Tenants {
		if !r.Tenants[i].Retired {
			n++
		}
	}
	return n
}
