package gitops

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// patched applies the tenant's patch for an object's kind. After a finding the object is unchanged.
func (b *builder) patched(tool fleet.Deployer, plain manifest.Object) Object {
	o := Object{Object: plain, Tool: tool, Cluster: b.tenant.Cluster}
	if o.Patch, o.LeftOut = b.tenant.SyncPatch(plain.Kind()); o.Patch == nil || o.LeftOut {
		return o
	}
	data, err := mergePatch(plain.Data, o.Patch.Data())
	if err != nil {
		b.findings = append(b.findings, o.refuse(nil, "the patch of the %s cannot be applied: %v", plain.Kind(), err))
		return o
	}
	if findings := o.checkPatched(manifest.Object{Data: data}); findings != nil {
		b.findings = append(b.findings, findings...)
		return o
	}
	o.Data = data
	return o
}

func mergePatch(data manifest.Map, patch any) (manifest.Map, error) {
	original, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	changes, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	merged, err := jsonpatch.MergePatch(original, changes)
	if err != nil {
		return nil, err
	}
	result, err := manifest.FromJSON(merged)
	return manifest.Fields(result), err
}

// PosOf returns the line of the patch that is closest to a field.
func (o Object) PosOf(at fieldpath.Path) diag.Pos {
	for depth := len(at); depth >= 0; depth-- {
		if n := o.Patch.At(at[:depth]); n != nil {
			return cmp.Or(n.KeyPos, n.Pos)
		}
	}
	return o.Origin
}

// sets reports whether the patch has a value or a null for a field.
func (o Object) sets(keys ...string) bool { return o.Patch.Get(keys...) != nil }

func (o Object) refuse(at fieldpath.Path, format string, args ...any) diag.Diagnostic {
	return diag.New(diag.Input, o.PosOf(at), format, args...)
}

// checkPatched checks what every Kubernetes object must have. Only the tool's CRD can check spec.
func (o Object) checkPatched(after manifest.Object) (findings diag.List) {
	kind := o.Kind()
	for _, key := range slices.Sorted(maps.Keys(o.Patch.Fields)) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec"}, key) && (key != "operation" || kind != fleet.Application) {
			findings = append(findings, o.refuse(fieldpath.Of(key), "unknown field %q", fieldpath.Of("sync", kind, key).String()).
				WithHint("the patch is over the whole object, so its fields go under metadata or spec"))
		}
	}
	switch {
	case after.Kind() != kind:
		findings = append(findings, o.refuse(fieldpath.Of("kind"), "a patch cannot change the kind of the %s", kind).
			WithHint("to use an object of your own in its place, write \"%s: false\"", kind))
	case after.Group() != o.Group() || after.APIVersion() == o.Group()+"/":
		findings = append(findings, o.refuse(fieldpath.Of("apiVersion"), "the apiVersion of the %s must be a version of %s", kind, o.Group()))
	}
	for _, key := range []string{"metadata", "spec"} {
		if manifest.Fields(after.Data, key) == nil {
			findings = append(findings, o.refuse(fieldpath.Of(key), "sync.%s.%s must be a map", kind, key).
				WithHint("to leave the object out, write \"%s: false\"", kind))
		}
	}
	if findings != nil {
		return findings
	}
	return o.checkMetadata(after)
}

func (o Object) checkMetadata(after manifest.Object) (findings diag.List) {
	kind := o.Kind()
	for _, key := range []string{"labels", "annotations"} {
		values := manifest.Fields(after.Data, "metadata", key)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if _, isText := values[name].(string); !isText {
				at := fieldpath.Of("metadata", key, name)
				findings = append(findings, o.refuse(at, "%s of the %s must be a string", at, kind).WithHint("quote it"))
			}
		}
	}
	if findings != nil {
		return findings
	}
	var meta metav1.ObjectMeta
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(manifest.Fields(after.Data, "metadata"), &meta, true); err != nil {
		return diag.List{o.refuse(fieldpath.Of("metadata"), "the metadata of the %s is not valid: %v", kind, err)}
	}
	for _, err := range apivalidation.ValidateObjectMeta(&meta, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")) {
		findings = append(findings, o.refuse(fieldpath.Parse(err.Field), "%s of the %s is not valid: %s", err.Field, kind, cmp.Or(err.Detail, err.ErrorBody())))
	}
	if len(meta.Name) > validation.LabelValueMaxLength && (kind == fleet.Application || kind == fleet.Kustomization) {
		findings = append(findings, o.refuse(fieldpath.Of("metadata", "name"), "the name of the %s has more than %d characters", kind, validation.LabelValueMaxLength).
			WithHint("shorten it: the tool puts it in a label of each object"))
	}
	return findings
}

// require refuses a patch that removes a field of spec which the tool needs, or gives it a map or a list.
func (b *builder) require(o Object, fields ...string) {
	for _, text := range fields {
		at := fieldpath.Parse("spec." + text)
		switch value := at.Lookup(o.Data); value.(type) {
		case string, bool:
			if value != "" {
				continue
			}
		}
		b.findings = append(b.findings, o.refuse(at, "the %s needs a value for %s", o.Kind(), at).
			WithHint("write one, or remove the field from the patch"))
	}
}
