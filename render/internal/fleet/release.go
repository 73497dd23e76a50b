package fleet

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

const (
	// Dev is the release that schema/ itself is.
	Dev = "dev"
	// ImageReleaseFile is the one file of an image-only release.
	ImageReleaseFile = "release.yaml"
	// KeptImagesFile holds the images that a frozen release replaces.
	KeptImagesFile = "fleetgen-images.yaml"
)

// Release is a version of the app.
type Release struct {
	Name string
	// Version orders releases. An image-only release has its base's.
	Version *semver.Version
	// Base is the release that an image-only release is written on.
	Base string
	// Tree reads the release's files, once: its base's, if it has one.
	Tree func() (*Tree, diag.List)
	// CUETree reads only enough to compile the release, and keeps nothing in memory.
	CUETree func() (*Tree, diag.List)

	images   []manifest.Image // its bases' and then its own
	basePos  diag.Pos
	findings diag.List
}

var (
	fileSafeName = regexp.MustCompile(`^[A-Za-z0-9]([-+._A-Za-z0-9]{0,126}[A-Za-z0-9])?$`)
)

// devVersion is higher than the version of any release.
var devVersion = semver.New(math.MaxInt32, 0, 0, "", "")

// CountsAsDev reports whether the release has no version of its own, because it
// is dev or was made from dev under a name such as build-812.
func (r *Release) CountsAsDev() bool { return r.Version.Equal(devVersion) }

// IsImageReleaseName reports whether an image-only release may have this name.
func IsImageReleaseName(name string) bool {
	return name != Dev && fileSafeName.MatchString(name) && !windowsDevice.MatchString(name) && !IsIgnored(name)
}

// ParseReleaseName reads the name of a frozen release: a full semantic
// version, with or without a leading v.
func ParseReleaseName(name string) (*semver.Version, bool) {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(name, "v"))
	return version, err == nil && IsImageReleaseName(name)
}

// Images returns what a release and its bases replace, in order.
func (r *Release) Images() []manifest.Image { return r.images }

// Releases lists the usable releases, oldest first.
func (f *Fleet) Releases() []*Release {
	var releases []*Release
	for _, r := range f.releases {
		if r.findings == nil {
			releases = append(releases, r)
		}
	}
	slices.SortFunc(releases, func(a, b *Release) int {
		return cmp.Or(a.Version.Compare(b.Version), cmp.Compare(len(a.images), len(b.images)), cmp.Compare(a.Name, b.Name))
	})
	return releases
}

// Release finds a usable release that was named at pos.
func (f *Fleet) Release(name string, pos diag.Pos) (*Release, diag.List) {
	r := f.releases[name]
	switch {
	case r == nil:
		misspelt := name
		if _, isVersion := ParseReleaseName(name); isVersion { // any two versions look alike, so list them
			misspelt = ""
		}
		return nil, diag.List{diag.New(diag.Release, pos, "there is no release %q", name).
			WithHint("%s", diag.Suggest(misspelt, slices.Sorted(maps.Keys(f.releases)), "releases"))}
	case r.findings != nil:
		return nil, r.findings
	}
	return r, nil
}

func (f *Fleet) frozen(name, root string, version *semver.Version) *Release {
	return &Release{
		Name: name, Version: version,
		Tree:    sync.OnceValues(func() (*Tree, diag.List) { return readTree(f.fsys, root, anyFile, &f.contents) }),
		CUETree: func() (*Tree, diag.List) { return readCUETree(f.fsys, root) },
	}
}

func (f *Fleet) listReleases() {
	f.releases = map[string]*Release{Dev: f.frozen(Dev, "schema", devVersion)}
	var entries []fs.DirEntry
	dir, _, err := resolve(f.fsys, "releases")
	if err == nil {
		entries, err = fs.ReadDir(f.fsys, dir)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.Findings = append(f.Findings, unreadable("releases", err))
	}
	for _, e := range entries {
		if IsIgnored(e.Name()) {
			continue
		}
		if r := f.readRelease(e.Name()); r.Name == Dev {
			f.Findings = append(f.Findings, r.findings...)
		} else {
			f.releases[r.Name] = r
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.releases)) {
		f.followBases(f.releases[name], nil)
		f.Findings = append(f.Findings, f.releases[name].findings...)
	}
}

func (f *Fleet) readRelease(name string) *Release {
	root := "releases/" + name
	broken := func(findings ...diag.Diagnostic) *Release { return &Release{Name: name, findings: findings} }
	var entries []fs.DirEntry
	dir, _, err := resolve(f.fsys, root)
	if err == nil {
		entries, err = fs.ReadDir(f.fsys, dir)
	}
	if err != nil {
		return broken(unreadable(root, err).WithHint("releases/ holds a folder for each release"))
	}
	imageOnly := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ImageReleaseFile }) &&
		!slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return path.Ext(e.Name()) == ".cue" })
	version, isVersion := ParseReleaseName(name)
	misnamed := diag.New(diag.Release, diag.Pos{File: root}, "%q is not a name for this release", name).
		WithHint("a frozen release is named by a semantic version, such as 1.4.0; an image-only one by letters, digits and -+._")
	switch {
	case !imageOnly && IsImageReleaseName(name) && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == KeptImagesFile }):
		n, findings := f.readAs(root+"/"+KeptImagesFile, f.Definitions.KeptImages)
		if findings != nil {
			return broken(findings...)
		}
		if n.Get("version").Text() == Dev {
			version = devVersion
		} else if !isVersion {
			return broken(misnamed)
		}
		r := f.frozen(name, root, version)
		r.images = ImagesOf(n.Get("images"))
		return r
	case !imageOnly && isVersion:
		return f.frozen(name, root, version)
	case !imageOnly || !IsImageReleaseName(name):
		return broken(misnamed)
	}
	file := root + "/" + ImageReleaseFile
	n, findings := f.readAs(file, f.Definitions.ImageRelease)
	if findings != nil {
		return broken(findings...)
	}
	return &Release{Name: name, Base: n.Get("base").Text(), basePos: n.Get("base").Pos, images: ImagesOf(n.Get("images"))}
}

// readAs reads a data file that must fit one of fleetgen's definitions.
func (f *Fleet) readAs(file string, definition *cueval.Definition) (*node.Node, diag.List) {
	text := f.textFile(file)
	if text.err != nil {
		return nil, diag.List{unreadable(file, text.err)}
	}
	if text.findings != nil {
		return nil, text.findings
	}
	n, findings := f.parseData([]byte(text.text), file)
	if findings != nil {
		return nil, findings
	}
	return definition.Check(cmp.Or(n, &node.Node{Kind: node.Map, Pos: diag.Pos{File: file, Line: 1}}), nil)
}

// followBases gives an image-only release the version, tree and images of its base.
func (f *Fleet) followBases(r *Release, trail []string) {
	if r.Version != nil || r.findings != nil {
		return
	}
	if i := slices.Index(trail, r.Name); i >= 0 {
		r.findings = diag.List{diag.New(diag.Release, r.basePos, "the bases form a cycle: %s", strings.Join(append(trail[i:], r.Name), " -> ")).
			WithHint("base one of them on a frozen release")}
		return
	}
	if base := f.releases[r.Base]; base != nil {
		f.followBases(base, append(slices.Clip(trail), r.Name))
	}
	base, findings := f.Release(r.Base, r.basePos)
	if r.findings = findings; findings == nil {
		r.Version, r.Tree, r.CUETree = base.Version, base.Tree, base.CUETree
		r.images = OverrideImages(base.images, r.images)
	}
}

// Compile evaluates the release's CUE. Each call gives a package of its own.
func (r *Release) Compile() (*cueval.Package, diag.List) {
	tree, findings := r.Tree()
	if findings != nil {
		return nil, findings
	}
	return tree.Compile()
}

// Check says what keeps a release from compiling, as far as that can be told
// without a tenant.
func (r *Release) Check() diag.List {
	_, findings := r.Compile()
	return findings
}

// Contradictions lists the conflicts in #Config before any tenant's settings.
// Some are between defaults, and go away for a tenant that overrides those.
func (r *Release) Contradictions() diag.List {
	schema, findings := r.Compile()
	if findings != nil || !schema.ConfigDefinition().Exists() {
		return nil
	}
	return cueval.Findings(schema.ConfigDefinition().Validate(), diag.Input, schema.Pos())
}

// DevRelease returns the release that schema/ is.
func (f *Fleet) DevRelease() *Release { return f.releases[Dev] }

// ReleasesInUse lists dev, and then each release that a wave or a tenant runs, newest first.
func (f *Fleet) ReleasesInUse() []string {
	used := map[string]bool{Dev: true}
	for _, w := range f.Waves {
		used[w.Release] = true
	}
	for _, t := range f.Tenants {
		used[t.Release] = used[t.Release] || !t.Retired
	}
	var names []string
	for _, release := range slices.Backward(f.Releases()) {
		if used[release.Name] {
			names = append(names, release.Name)
		}
	}
	return names
}
