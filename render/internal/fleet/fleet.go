package fleet

import (
	"context"
	"crypto/sha256"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/limit"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// Fleet is a fleet's files, read and sorted into tenants and releases.
type Fleet struct {
	Settings
	Tenants []*Tenant // by name
	// Waves are in the order of a rollout; nil without tenants/_waves.yaml.
	Waves []Wave
	// Shared is the path of fleet.shared from the fleet, or "".
	Shared string
	// CRDs are the objects in schema/crds.
	CRDs []manifest.Object
	// Findings are findings that no tenant depends on, such as a mistake in an
	// unused group. A run limited to some tenants leaves them out.
	Findings diag.List
	// HasPolicy says that today's schema may have policies for some tenant.
	HasPolicy bool
	// PolicyNames has the place of each policy with a fixed name, whichever tenants it is for.
	PolicyNames map[string]diag.Pos
	Definitions cueval.Definitions

	fsys        fs.FS
	cueParser   cueval.DataParser
	releases    map[string]*Release
	own, shared layerIndex
	facts       factsFolders
	// besideCRDs are the other objects in schema/crds.
	besideCRDs []manifest.Object
	// actualTeamFolders are the teamFolders where links say that they really are.
	teamFolders, actualTeamFolders teamFolders
	// contents holds each distinct file of the releases once, as they are mostly copies of one another.
	contents contents
	// digest covers what every tenant takes from today's schema.
	digest [sha256.Size]byte
	// texts holds the files that layers refer to, by path.
	texts memo.Map[string, textFile]
	// matchedPatterns says, by folder and pattern, whether any tenant has secrets there.
	matchedPatterns memo.Map[[2]string, bool]
}

// Load reads a fleet. The error is that of ctx, or a diag.List of findings that
// leave nothing to go on with; the rest are in Strays and in each tenant.
func Load(ctx context.Context, fsys fs.FS, limits limit.Limits) (*Fleet, error) {
	var findings diag.List
	f, err := limit.RunOne(ctx, limits, "schema", "reading the schema", func() *Fleet {
		f := newFleet(fsys)
		findings = f.loadSchema()
		return f
	})
	if err != nil {
		return nil, err
	}
	layers, layerFindings := f.listLayers("")
	if f.Shared != "" {
		shared, findings := f.listLayers(f.Shared)
		layers, layerFindings = append(shared, layers...), append(findings, layerFindings...)
	}
	if err := f.readLayers(ctx, limits, layers); err != nil {
		return nil, err
	}

	f.Findings = append(f.Findings, layerFindings...)
	if findings = secret.Of(nil).Scrub(append(findings, f.loadWaves()...), fsys); findings.HasErrors() || slices.ContainsFunc(layerFindings, isLimit) {
		for _, l := range layers {
			findings = append(findings, l.findings...)
		}
		return nil, append(findings, f.Findings...).Merge()
	}
	for _, l := range layers {
		f.Findings = append(f.Findings, CheckPortable(strings.TrimLeft(l.file, "./"), diag.Pos{File: l.file})...)
	}
	f.stackTenants(layers)
	f.Findings = slices.Concat(f.Findings, f.checkTeamDirs(), f.listFacts(), f.misplacedFacts())
	return f, nil
}

// readLayers applies the limits to each layer by itself, since a large fleet
// rightly takes more than one file may.
func (f *Fleet) readLayers(ctx context.Context, limits limit.Limits, layers []*layer) error {
	jobs := limit.Jobs[*layer]{Activity: "reading the file", NewWorker: func(bool) func(int) *layer {
		return func(i int) *layer {
			l := &layer{shared: layers[i].shared, file: layers[i].file, actual: layers[i].actual}
			l.read(f)
			return l
		}
	}}
	for _, l := range layers {
		jobs.Files = append(jobs.Files, l.file)
	}
	read, err := limit.Run(ctx, limits, jobs)
	if err != nil {
		return err
	}
	if read.Stopped != nil {
		return read.Findings()
	}
	for i, l := range layers {
		if l.findings = read.Failures[i]; l.findings == nil {
			layers[i] = read.Values[i]
		}
	}
	return nil
}

func newFleet(fsys fs.FS) *Fleet { return &Fleet{fsys: fsys, Definitions: cueval.NewDefinitions()} }

func isLimit(d diag.Diagnostic) bool { return d.Code == diag.Limit }

func (f *Fleet) loadSchema() diag.List {
	f.listReleases()
	tree, findings := f.releases[Dev].Tree()
	if findings != nil {
		return findings
	}
	schema, findings := cueval.Compile(tree.Root, tree.Files)
	if findings != nil {
		return findings
	}
	f.Settings, findings = readSettings(schema, f.Definitions.Fleet)
	f.Rules = f.Rules.Indexed()
	findings = append(findings, f.openShared(f.sharedSetting)...)
	f.indexTeams()
	if !schema.Lookup("policy").Exists() {
		findings = append(findings, schema.MisnamedPolicy()...)
	}
	f.HasPolicy = schema.Lookup("policy").Exists() || schema.TopConditions() != nil
	f.PolicyNames = schema.PolicyNames()
	f.Findings = append(f.Findings, secret.Of(nil).Scrub(schema.WarnOfTextComparisons(), f.fsys)...)
	findings = append(findings, f.loadCRDs(tree)...)
	for file := range tree.Files {
		f.Findings = append(f.Findings, CheckPortable(file, diag.Pos{File: file})...)
	}
	f.digest = f.sharedDigest(tree)
	return findings
}

// crdFiles lists the manifests in schema/crds.
func crdFiles(tree *Tree) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tree.Files)), func(file string) bool {
		return !strings.HasPrefix(file, "schema/crds/") || strings.HasPrefix(path.Base(file), ".") ||
			!IsDataFile(file) || path.Ext(file) == ".cue"
	})
}

// loadCRDs skips other kinds, so that an operator's whole install manifest can be put
// into schema/crds.
func (f *Fleet) loadCRDs(tree *Tree) (findings diag.List) {
	for _, file := range crdFiles(tree) {
		objects, problems := manifest.Parse(tree.Files[file].Data, diag.Pos{File: file, Line: 1})
		for _, d := range problems {
			if d.Severity == diag.Error {
				d.Code = diag.Input
				findings = append(findings, d)
			}
		}
		for _, o := range objects {
			if o.IsCRD() {
				f.CRDs = append(f.CRDs, o)
			} else {
				f.besideCRDs = append(f.besideCRDs, o)
			}
		}
	}
	return findings
}

// Tenant finds a tenant by name, or returns nil.
func (f *Fleet) Tenant(name string) *Tenant {
	if i, found := slices.BinarySearchFunc(f.Tenants, name, func(t *Tenant, name string) int { return strings.Compare(t.Name, name) }); found {
		return f.Tenants[i]
	}
	return nil
}
