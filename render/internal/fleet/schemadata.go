package fleet

import (
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// SchemaData is the tenant as the schema sees it: fleetgen.#Tenant.
func (t *Tenant) SchemaData(s Stack) manifest.Map {
	tags, files, external := manifest.Map{}, manifest.Map{}, manifest.Map{}
	for key, value := range t.Tags {
		tags[key] = value
	}
	for name, file := range t.files {
		files[name] = file.text
	}
	for kind, names := range s.External() {
		external[kind] = names
	}
	patches := &node.Node{Kind: node.List, Items: s.Accumulated("patches")}
	data := manifest.Map{
		"name": t.Name, "dirs": t.Dirs, "namespace": t.Namespace, "cluster": t.Cluster, "groups": t.Groups, "tags": tags,
		"kubeVersion": t.kubeVersion, "apiVersions": t.APIVersions, "rights": t.Rights, "deniedKinds": t.DeniedKinds,
		"podSecurity": t.PodSecurity, "wave": t.Wave, "release": t.Release, "retired": t.Retired, "files": files,
		"patches": patches.Data(), "images": setFields(s.Merged("images")), "objects": setFields(node.WithoutNulls(s.Merged("objects"))), "external": external,
	}
	for _, field := range []string{"mirrors", "sync"} {
		if entries := setFields(s.Merged(field)); len(entries) > 0 {
			data[field] = entries
		}
	}
	for _, field := range []string{"deployer", "helmRelease", "hookEvent"} {
		if n := s.Merged(field); n != nil {
			data[field] = n.Text()
		}
	}
	if patterns := s.Accumulated("secrets"); len(patterns) > 0 {
		data["secrets"] = (&node.Node{Items: patterns}).Texts()
	}
	if t.Hold != "" {
		data["hold"] = t.Hold
	}
	return data
}

// WrittenKubeVersion is the tenant's version of Kubernetes as a layer or the fleet spells it.
func (t *Tenant) WrittenKubeVersion() string { return t.kubeVersion }

// setFields returns a map's data without the keys that a null removed.
func setFields(n *node.Node) manifest.Map {
	fields := manifest.Map{}
	for _, key := range n.Keys() {
		fields[key] = n.Get(key).Data()
	}
	return fields
}

// External returns the names of the objects that exist without being rendered, by
// kind.
func (s Stack) External() map[string][]string {
	external := map[string][]string{}
	for _, kind := range s.Merged("external").Keys() {
		external[kind] = (&node.Node{Items: s.Accumulated("external", kind)}).Texts()
	}
	return external
}

// ExampleSchemaData is the tenant that is used where an answer must be the same for
// all tenants.
var ExampleSchemaData = (&Tenant{
	Name: "tenant", Namespace: "tenant", Cluster: "tenant", Release: Dev, kubeVersion: "1.34", Rights: "admin", PodSecurity: "privileged",
}).SchemaData(nil)
