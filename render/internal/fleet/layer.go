package fleet

import (
	"cmp"
	"crypto/sha256"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

const (
	maxTenants   = 50_000
	defaultsName = "_defaults"
	groupsName   = "_groups"
	factsName    = "_facts"
	tenantsDir   = "tenants"
	groupsDir    = tenantsDir + "/" + groupsName
)

// layer is one file under tenants/, or under the shared folder.
type layer struct {
	shared   string // the shared folder, if the file is in it
	file     string
	actual   string // where links say that file really is
	digest   [sha256.Size]byte
	root     *node.Node // fits #Layer; nil for an empty file
	ranges   []*semver.Constraints
	findings diag.List
	// hasCredentials is nil for a layer that was not read.
	hasCredentials func() bool
}

// name is the file's name without its extension.
func (l *layer) name() string { return strings.TrimSuffix(path.Base(l.file), path.Ext(l.file)) }

// top is the folder that holds all layers of its kind.
func (l *layer) top() string { return cmp.Or(l.shared, tenantsDir) }

// dirs lists the folders between top and the file.
func (l *layer) dirs() []string {
	return strings.Split(strings.TrimPrefix(path.Dir(l.file), l.top()), "/")[1:]
}

func (l *layer) isGroup() bool { return path.Dir(l.file) == l.top()+"/"+groupsName }

func (l *layer) isDefaults() bool { return l.name() == defaultsName && !l.isGroup() }

// IsIgnored reports whether a file in tenants/ or releases/ is neither a layer nor a
// release, and needs no finding.
func IsIgnored(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, ".") || strings.EqualFold(path.Ext(name), ".md") ||
		name == "_files" || name == "CODEOWNERS" || name == "OWNERS" || file == WavesFile
}

// listLayers returns the layers of the fleet, or of a shared folder, unread. The findings
// are about files that are no layer.
func (f *Fleet) listLayers(shared string) ([]*layer, diag.List) {
	top := cmp.Or(shared, tenantsDir)
	w := f.walk(top, func(file string) bool { return IsIgnored(file) || file == top+"/"+factsName })
	var layers []*layer
	tenants := 0
	for _, file := range w.files {
		l := &layer{shared: shared, file: file.path, actual: file.actual}
		if d, misplaced := l.checkPlace(); misplaced {
			w.findings = append(w.findings, d)
			continue
		}
		layers = append(layers, l)
		if !l.isGroup() && !l.isDefaults() {
			tenants++
		}
	}
	if tenants > maxTenants || w.overflowed() {
		return nil, diag.List{diag.New(diag.Limit, diag.Pos{File: top}, "the fleet has more than %d tenants", maxTenants).
			WithHint("split it into fleets with different names; they can share one output")}
	}
	return layers, w.findings
}

// checkPlace reports a file that would otherwise be lost, or be taken for a tenant by
// mistake.
func (l *layer) checkPlace() (diag.Diagnostic, bool) {
	file, pos := l.file, diag.Pos{File: l.file}
	if !IsDataFile(file) {
		return diag.New(diag.Input, pos, "%s is not a layer", file).
			WithHint("a layer ends in .yaml, .yml, .json or .cue; other files belong in a _files/ folder"), true
	}
	if l.isGroup() {
		return diag.Diagnostic{}, false
	}
	if l.shared != "" && "_"+l.name() == defaultsName { // no fleet has such a tenant, so nothing would read it
		return diag.New(diag.Input, pos, "%s has no meaning here", l.name()).WithHint("did you mean %q?", defaultsName), true
	}
	parts := append(l.dirs(), l.name())
	for i, part := range parts {
		if !strings.HasPrefix(part, "_") || part == defaultsName && i == len(parts)-1 {
			continue
		}
		d := diag.New(diag.Input, pos, "%s has no meaning here", part)
		switch nearest := diag.Nearest(part, []string{defaultsName, "_groups", "_files", "_waves", "_facts"}); nearest {
		case "_groups":
			return d.WithHint("a group is a file directly in %s/%s/", l.top(), groupsName), true
		case "_facts":
			return d.WithHint("facts are in %s/%s/CLUSTER/, where no team can change them", l.top(), factsName), true
		case "_waves":
			return d.WithHint("the waves are in %s", WavesFile), true
		case "", part:
			return d.WithHint("names that start with _ are fleetgen's; start it with a dot to have it ignored"), true
		default:
			return d.WithHint("did you mean %q?", nearest), true
		}
	}
	return diag.Diagnostic{}, false
}

func (l *layer) read(f *Fleet) {
	if refusal := f.checkTeamLink(l); f.isError(f.tenantName(l), refusal) {
		l.findings = refusal
		return
	}
	data, findings := readSmall(f.fsys, l.actual, l.file)
	if l.findings = findings; findings == nil {
		l.parse(f, data)
	}
	l.hasCredentials = sync.OnceValue(func() bool { return !l.secrets().IsEmpty() })
	if len(l.findings) > 0 {
		l.findings = slices.Clip(l.secrets().Scrub(l.findings, secret.Files{l.file: data}))
	}
}

func (l *layer) parse(f *Fleet, data []byte) {
	l.digest = sha256.Sum256(data)
	if l.root, l.findings = f.parseData(data, l.file); l.root == nil {
		return
	}
	if refusal := refuseEncryptedLayer(l.root, l.file); refusal != nil {
		l.root, l.findings = nil, refusal
		return
	}
	root, findings := f.Definitions.Layer.Check(l.root, nil)
	l.root, l.findings = root, append(l.findings, findings...)
	l.findings = append(l.findings, checkSyncField(root.Get("sync"))...)
	if l.shared != "" {
		l.refuseFleetFields()
	}
	if groups := root.Get("groups"); groups != nil && l.isGroup() {
		l.findings = append(l.findings, diag.New(diag.Input, groups.KeyPos, "a group cannot set groups").
			WithHint("list both groups in the tenant or its _defaults"))
	}
	for _, when := range l.root.Get("when").List() {
		text := when.Get("release")
		constraints, err := semver.NewConstraint(text.Text())
		if err != nil {
			l.findings = append(l.findings, diag.New(diag.Input, text.Pos, "%q is not a range of versions", text.Text()).
				WithHint(`write one such as ">=2.0.0", "<2.0.0" or ">=1.4.0 <2.0.0"; a range with no upper end includes dev`))
		} else {
			constraints.IncludePrerelease = true
		}
		l.ranges = append(l.ranges, constraints)
	}
	l.findings = slices.Clip(l.findings)
}

// blocks returns the layer and those of its when blocks that apply to a version.
func (l *layer) blocks(version *semver.Version) []*node.Node {
	blocks := []*node.Node{l.root}
	for i, when := range l.root.Get("when").List() {
		if version != nil && l.ranges[i] != nil && l.ranges[i].Check(version) {
			blocks = append(blocks, when)
		}
	}
	return blocks
}
