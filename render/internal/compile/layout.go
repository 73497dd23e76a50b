package compile

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/transform"
	"github.com/fleetgen/fleetgen/render/internal/wrapper"
)

// fileOf returns an object's file in a folder that stands for one namespace.
func (c *compiler) fileOf(folder, namespace string, o manifest.Object) File {
	return File{Path: path.Join(folder, transform.FileName(o, namespace)), Data: c.texts.of(o), ID: o.ID(), Origin: o.OriginOf(nil)}
}

// ownFiles lays out the tenant's folder: plain manifests, or for Helm a chart around them.
func (c *compiler) ownFiles(r *rendering) (files []File, findings diag.List) {
	t, folder := r.tenant, r.plan.Path
	if r.onlyOnboards {
		return []File{c.emptyKustomization(r)}, nil
	}
	if t.Deployer != fleet.ByHelm {
		for _, o := range r.own {
			files = append(files, c.fileOf(folder, t.Namespace, o))
		}
		return files, nil
	}

	hooks, encryptedHooks := map[string]int{}, map[string]manifest.Object{}
	for _, o := range r.own {
		inner := wrapper.FolderOf(o)
		file := c.fileOf(path.Join(folder, inner), t.Namespace, o)
		// Hooks for different events may have one name.
		if hooks[file.Path]++; inner == wrapper.HooksFolder && hooks[file.Path] > 1 {
			file.Path = fmt.Sprintf("%s_%d.yaml", strings.TrimSuffix(file.Path, ".yaml"), hooks[file.Path])
		}
		if o.IsEncrypted() && o.IsHook() {
			encryptedHooks[strings.TrimPrefix(file.Path, folder+"/")] = o
		}
		files = append(files, file)
	}
	chart := wrapper.Chart{Name: c.fleet.Name, Release: t.Release, Namespace: t.Namespace, Objects: r.own, External: r.plan.External, EncryptedHooks: encryptedHooks}
	for _, file := range chart.Files() {
		files = append(files, File{Path: path.Join(folder, file.Path), Data: file.Data, Origin: r.plan.HelmReleasePos})
	}
	return files, r.checkReleaseSize(files)
}

func (r *rendering) checkReleaseSize(files []File) diag.List {
	whole := make([]wrapper.File, len(files))
	for i, file := range files {
		whole[i] = wrapper.File{Path: strings.TrimPrefix(file.Path, r.plan.Path+"/"), Data: file.Data}
	}
	size, fits := wrapper.FitsRelease(whole)
	if fits {
		return nil
	}
	largest := slices.MaxFunc(files, func(a, b File) int { return len(a.Data) - len(b.Data) })
	return diag.List{diag.New(diag.TooLarge, largest.Origin, "the Helm release takes about %s KiB, and its Secret holds at most %d", diag.Value(fmt.Sprint(size>>10)), wrapper.MostReleaseBytes>>10).
		WithNote("the largest object, a %s, comes from here", largest.ID.Kind).
		WithHint("move the bulk into an image or a volume, have the administrator apply the CRDs, or use another deployer")}
}
