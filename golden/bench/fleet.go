//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const kubeVersion = "1.34"

// fleet is a generated fleet, with the same inputs beside it in the peers' forms.
type fleet struct {
	dir     string
	tenants []string
	patched bool
	// sample are the tenants that helm renders.
	sample []string
	// helmArgs are those of helm template that differ from fleet to fleet.
	helmArgs func(tenant string) []string
}

// shape says what a fleet is made of.
type shape struct {
	tenants int
	patched bool
}

// Every tenant differs from every other in its Deployment and its Ingress, not
// only by namespace, so that sharing work between equal objects gains little.
const (
	schema = `package app

fleet: {name: "shop", kubeVersion: "` + kubeVersion + `"}

#Config: {
	replicas: *2 | int & >=1
	tag:      *"1.0.0" | string
	memory:   *"256Mi" | string
	autoscale: *false | bool
	customer: string
}

app: helm: shop: {
	chart: "chart"
	values: {
		replicaCount: config.replicas
		image: tag: config.tag
		resources: limits: memory: config.memory
		autoscaling: enabled: config.autoscale
		podAnnotations: customer: config.customer
		ingress: {enabled: true, hosts: [{host: "\(tenant.name).example.com", paths: [{path: "/", pathType: "Prefix"}]}]}
	}
}
`
	layer = `config:
  replicas: %[2]d
  tag: 1.%[3]d.0
  memory: %[4]dMi
  autoscale: %[5]t
  customer: Customer %[1]s
`
	values = `replicaCount: %[2]d
image: {tag: 1.%[3]d.0}
resources: {limits: {memory: %[4]dMi}}
autoscaling: {enabled: %[5]t}
podAnnotations: {customer: Customer %[1]s}
ingress: {enabled: true, hosts: [{host: %[1]s.example.com, paths: [{path: /, pathType: Prefix}]}]}
`
	// patches reads the same in a layer and in a kustomization.
	patches = `patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: shop}
      spec:
        template:
          spec:
            containers:
              - name: shop
                env: [{name: CUSTOMER, value: %s}]
`
	helmfileRelease = "  - {name: shop, namespace: %[1]s, chart: ./schema/chart, values: [values/%[1]s.yaml]}\n"
)

func (b *bench) generate(s shape) (*fleet, error) {
	f, err := b.newFleet(s.tenants)
	if err != nil {
		return nil, err
	}
	f.patched = s.patched
	f.helmArgs = func(tenant string) []string {
		return []string{"shop", "schema/chart", "--values", "values/" + tenant + ".yaml"}
	}
	files := map[string]string{"schema/app.cue": schema}
	var helmfile strings.Builder
	for i, name := range f.tenants {
		settings := []any{name, 1 + i%5, i % 7, 128 << (i % 4), i%3 == 0}
		files["tenants/"+name+".yaml"], files["values/"+name+".yaml"] = fmt.Sprintf(layer, settings...), fmt.Sprintf(values, settings...)
		if s.patched {
			files["tenants/"+name+".yaml"] += fmt.Sprintf(patches, name)
			files["overlays/"+name+"/kustomization.yaml"] = "resources: [helm.yaml]\n" + fmt.Sprintf(patches, name)
		}
		fmt.Fprintf(&helmfile, helmfileRelease, name)
	}
	files["helmfile.yaml"] = "releases:\n" + helmfile.String()
	if err := writeFiles(f.dir, files); err != nil {
		return nil, err
	}
	return f, helmCreate(filepath.Join(f.dir, "schema", "chart"), "shop")
}

// newFleet makes an empty folder, and names the tenants.
func (b *bench) newFleet(tenants int) (*fleet, error) {
	tenants = max(2, int(float64(tenants)*b.scale))
	dir, err := os.MkdirTemp(b.dir, fmt.Sprintf("fleet-%d-", tenants))
	f := &fleet{dir: dir}
	for i := range tenants {
		f.tenants = append(f.tenants, fmt.Sprintf("tenant-%05d", i))
	}
	f.sample = f.tenants
	if b.sample > 0 {
		f.sample = f.tenants[:min(b.sample, tenants)]
	}
	return f, err
}

// helmCreate has the installed helm write its starter chart into dir.
func helmCreate(dir, name string) error {
	parent := filepath.Dir(dir)
	if _, err := execute(parent, "", "helm", "create", name); err != nil || filepath.Base(dir) == name {
		return err
	}
	return os.Rename(filepath.Join(parent, name), dir)
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// commit makes the fleet a git repository with one commit.
func (f *fleet) commit() error {
	for _, args := range []string{"init --quiet", "add schema tenants", "-c user.name=bench -c user.email=bench@example.com commit --quiet --message fleet"} {
		if _, err := execute(f.dir, "", "git", strings.Fields(args)...); err != nil {
			return err
		}
	}
	return nil
}

func appendTo(path, text string) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(old, text...), 0o644)
}
