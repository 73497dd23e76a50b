package rollout

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// undoneImages finds the images that a wave's release had replaced, and that a
// promotion would bring back. This happens when a bot has released a new tag, and
// the next full release is made from a schema/ that still has the old one.
//
// It compares rendered images, because only those show what a chart, a patch or
// a tenant's own override makes of a release.
func undoneImages(ctx context.Context, w *workspace.Workspace, f *fleet.Fleet, m *Move, before, after *compile.Result) ([]objection, error) {
	current, findings := f.Release(m.From, diag.Pos{})
	if findings != nil || len(current.Images()) == 0 {
		return nil, nil
	}
	moved := map[string]bool{}
	for _, t := range before.Tenants {
		moved[t.Name] = t.Wave == m.Wave && !t.Failed
	}
	gained, old := imagesOf(after, moved), imagesOf(before, moved)
	maps.DeleteFunc(gained, func(use imageUse, _ bool) bool { return old[use] })
	if len(gained) == 0 {
		return nil, nil
	}

	// There can be hundreds of bases, so only the last is rendered. For the others,
	// the end of the reference is compared: a mirror may have changed its start.
	frozen, earlierTags := current, map[string]bool{}
	for frozen.Base != "" {
		frozen, _ = f.Release(frozen.Base, diag.Pos{})
		for _, image := range frozen.Images() {
			earlierTags[path.Base(image.Ref)] = true
		}
	}
	original, err := w.Compile(ctx, withoutKeptImages(w.Files, frozen), compile.Options{Release: frozen.Name})
	if err != nil {
		return nil, err
	}
	replaced := imagesOf(original, moved)

	wave := f.Wave(m.Wave)
	hint := "put the newer image in schema/ and make another release, or add --force"
	if wave.Previous == m.To {
		hint = "to go back, use \"fleetgen rollback " + m.Wave + "\""
	}
	tenantsOf := map[string][]string{}
	for use := range gained {
		if replaced[use] || earlierTags[path.Base(use.image)] {
			tenantsOf[use.image] = append(tenantsOf[use.image], use.tenant)
		}
	}
	var objections []objection
	for _, image := range slices.Sorted(maps.Keys(tenantsOf)) {
		o := newObjection(wave.ReleasePos, hint, "%s would bring back the image %s, which %s had replaced", m.To, image, m.From)
		for _, override := range current.Images() {
			o.Diagnostic = o.WithNoteAt(override.Pos, "%s is set by", override.Ref)
		}
		o.Tenants = slices.Sorted(slices.Values(tenantsOf[image]))
		objections = append(objections, o)
	}
	return objections, nil
}

// withoutKeptImages returns the fleet with a frozen release that replaces no image.
func withoutKeptImages(fsys fs.FS, r *fleet.Release) fs.FS {
	if len(r.Images()) == 0 {
		return fsys
	}
	file := path.Join(releasesDir, r.Name, fleet.KeptImagesFile)
	return workspace.Overlay(fsys, fstest.MapFS{file: {Data: keptImagesText(nil, r.CountsAsDev()), Mode: 0o644}})
}

// imageUse says that a tenant runs an image.
type imageUse struct{ tenant, image string }

// imagesOf returns the images that the chosen tenants run.
func imagesOf(result *compile.Result, chosen map[string]bool) map[imageUse]bool {
	uses := map[imageUse]bool{}
	isChosen := func(tenant string) bool { return chosen[tenant] }
	for _, file := range result.Files {
		if !slices.ContainsFunc(file.Tenants, isChosen) || !bytes.Contains(file.Data, []byte("image:")) {
			continue
		}
		object, _ := manifest.ParseFile(file.Data, file.Path) // fleetgen has just written it
		for _, image := range imagesIn(object.Data) {
			for _, tenant := range file.Tenants {
				if chosen[tenant] {
					uses[imageUse{tenant, image}] = true
				}
			}
		}
	}
	return uses
}

// imagesIn returns the images of containers and of image volumes, at any depth.
func imagesIn(value any) (images []string) {
	for _, image := range []string{manifest.String(value, "image"), manifest.String(value, "image", "reference")} {
		if image != "" {
			images = append(images, image)
		}
	}
	for _, inner := range slices.AppendSeq(slices.Clone(manifest.Items(value)), maps.Values(manifest.Fields(value))) {
		images = append(images, imagesIn(inner)...)
	}
	return images
}
