package rollout

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

const releasesDir = "releases"

// Draft is the content of a new release.
type Draft struct {
	Name string
	From string // the release that it copies, or is written on
	// Source is the folder that it copies; "" for an image-only release.
	Source string

	origin *fleet.Release
	files  map[string][]byte // from the release's folder
	images []manifest.Image
}

// newDraft copies a release, or with images makes an image-only release on it.
// It copies schema/ even then, so that later edits there do not change the release.
func newDraft(fsys fs.FS, f *fleet.Fleet, options ReleaseOptions) (*Draft, error) {
	name, from, images := options.Name, options.From, options.Images
	if err := cmp.Or(checkName(name, len(images) > 0), checkUnused(fsys, name)); err != nil {
		return nil, err
	}
	if from == "" && len(images) > 0 {
		from = defaultBase(f)
	}
	origin, findings := f.Release(cmp.Or(from, fleet.Dev), diag.Pos{})
	if findings == nil {
		findings = origin.Check()
	}
	if findings != nil {
		return nil, findings.Merge()
	}
	d := &Draft{Name: name, From: origin.Name, origin: origin, images: images, files: map[string][]byte{}}
	if len(images) > 0 && !followsSchema(origin) {
		d.files[fleet.ImageReleaseFile] = manifest.YAML(manifest.Map{"base": origin.Name, "images": refsOf(images)})
		return d, nil
	}
	tree, _ := origin.Tree() // Check has read it
	d.Source = tree.Root
	for file, content := range tree.Files {
		d.files[strings.TrimPrefix(file, tree.Root+"/")] = content.Data
	}
	// A rule for schema/ does not cover the copy.
	for _, file := range tree.KeptCRLF {
		d.keepBytes(strings.TrimPrefix(file, tree.Root+"/"))
	}
	delete(d.files, fleet.KeptImagesFile) // in schema/ it means nothing
	if kept := fleet.OverrideImages(origin.Images(), images); len(kept) > 0 {
		_, isVersion := fleet.ParseReleaseName(name)
		d.files[fleet.KeptImagesFile] = keptImagesText(kept, !isVersion)
	}
	return d, nil
}

// followsSchema reports whether an edit in schema/ changes the release.
func followsSchema(r *fleet.Release) bool {
	tree, findings := r.Tree()
	return findings == nil && tree.Root == "schema"
}

func keptImagesText(images []manifest.Image, countsAsDev bool) []byte {
	content := manifest.Map{"images": refsOf(images)}
	if countsAsDev {
		content["version"] = fleet.Dev
	}
	return manifest.YAML(content)
}

// keepBytes adds a rule to the release's .gitattributes, unless it is there.
func (d *Draft) keepBytes(file string) {
	rules, rule := string(d.files[fleet.AttributesFile]), fleet.KeepBytesRule(file)
	if rules != "" && !strings.HasSuffix(rules, "\n") {
		rules += "\n"
	}
	if !strings.Contains("\n"+rules, "\n"+rule) {
		d.files[fleet.AttributesFile] = []byte(rules + rule)
	}
}

// defaultBase prefers what is being rolled out, and takes dev last, so that a new
// tag does not bring unreleased edits with it.
func defaultBase(f *fleet.Fleet) string {
	for _, wave := range f.Waves {
		if _, findings := f.Release(wave.Release, diag.Pos{}); findings == nil && wave.Release != fleet.Dev {
			return wave.Release
		}
	}
	for _, r := range slices.Backward(f.Releases()) {
		if !r.CountsAsDev() && r.Base == "" {
			return r.Name
		}
	}
	return fleet.Dev
}

func refsOf(images []manifest.Image) manifest.Map {
	refs := manifest.Map{}
	for _, image := range images {
		refs[image.Name] = image.Ref
	}
	return refs
}

func checkName(name string, imageOnly bool) error {
	d := diag.New(diag.Release, diag.Pos{}, "%q is not a name for a release", name)
	switch _, isVersion := fleet.ParseReleaseName(name); {
	case strings.EqualFold(name, fleet.Dev):
		return refusal(d.WithHint("dev stands for schema/ itself"))
	case strings.ContainsAny(name, `/\`):
		return refusal(d.WithHint("give a name such as 1.4.0, not a path; the folder goes in %s/", releasesDir))
	case imageOnly && !fleet.IsImageReleaseName(name):
		return refusal(d.WithHint("use letters, digits and inner -+._, in a name that any system takes for a folder"))
	case !imageOnly && !isVersion:
		return refusal(d.WithHint("use a semantic version, such as 1.4.0 or 2.0.0-rc.1; only a release made with --image may have another name"))
	}
	return nil
}

// checkUnused also refuses a name that differs only by a leading v, or by letter case.
func checkUnused(fsys fs.FS, name string) error {
	plain := func(name string) string {
		if version, ok := fleet.ParseReleaseName(name); ok {
			name = version.String()
		}
		return strings.ToLower(name)
	}
	entries, _ := fs.ReadDir(fsys, releasesDir)
	for _, entry := range entries {
		if plain(entry.Name()) == plain(name) {
			return refusal(diag.New(diag.Release, diag.Pos{File: releasesDir + "/" + entry.Name()}, "release %s exists already", entry.Name()).
				WithHint("tenants may be running it, so it is never replaced; choose a new name"))
		}
	}
	return nil
}

// Dir is the release's folder in the fleet.
func (d *Draft) Dir() string { return releasesDir + "/" + d.Name }

// Size counts the release's files.
func (d *Draft) Size() int { return len(d.files) }

// KeepsImages is true for a copy that replaces images.
func (d *Draft) KeepsImages() bool { return d.files[fleet.KeptImagesFile] != nil }

// preview returns the fleet with the release in it.
func (d *Draft) preview(fsys fs.FS) fs.FS {
	files := make(fstest.MapFS, len(d.files))
	for name, data := range d.files {
		files[d.Dir()+"/"+name] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	return workspace.Overlay(fsys, files)
}
