//go:build unix

package main

import (
	"path/filepath"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"
)

// loop runs helm template for each tenant of the sample, one process on every core, and then
// kustomize build if the fleet is patched.
func (f *fleet) loop() work {
	name := "`helm template` loop"
	if f.patched {
		name += " and `kustomize build`"
	}
	return work{name: name, repeats: float64(len(f.tenants)) / float64(len(f.sample)), do: func(out string) (measurement, error) {
		var group errgroup.Group
		group.SetLimit(runtime.NumCPU())
		used := make([]measurement, len(f.sample))
		for i, tenant := range f.sample {
			group.Go(func() (err error) {
				used[i], err = f.template(tenant, filepath.Join(out, tenant, "all.yaml"))
				return err
			})
		}
		err := group.Wait()
		var total measurement
		for _, one := range used {
			total = total.plus(one)
		}
		return total, err
	}}
}

func (f *fleet) template(tenant, file string) (measurement, error) {
	args := append([]string{"template", "--namespace", tenant, "--kube-version", kubeVersion, "--skip-tests", "--include-crds"}, f.helmArgs(tenant)...)
	if !f.patched {
		return execute(f.dir, file, "helm", args...)
	}
	overlay := filepath.Join(f.dir, "overlays", tenant)
	helm, err := execute(f.dir, filepath.Join(overlay, "helm.yaml"), "helm", args...)
	if err != nil {
		return helm, err
	}
	kustomize, err := execute(f.dir, file, "kustomize", "build", overlay)
	return helm.plus(kustomize), err
}

func (f *fleet) helmfile() work {
	return work{name: "helmfile", do: func(out string) (measurement, error) {
		return execute(f.dir, "", "helmfile", "--quiet", "template", "--skip-deps", "--skip-tests", "--kube-version", kubeVersion,
			"--concurrency", strconv.Itoa(runtime.NumCPU()), "--output-dir", out, "--output-dir-template", "{{ .OutputDir }}/{{ .Release.Namespace }}")
	}}
}
