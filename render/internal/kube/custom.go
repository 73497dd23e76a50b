package kube

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/utils/ptr"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// customKind is one version of a CRD, compiled.
type customKind struct {
	schema     *structural.Structural
	strategy   strategy
	prunes     bool
	deprecated string // the warning, if any
}

type customKindID struct {
	crd     digest
	version string
	minor   int
}

type compiledKind struct {
	kind *customKind
	err  error
}

// customKind compiles a CRD's schema and CEL rules once for a run.
func (r request) customKind() (*customKind, error) {
	compiled := r.cache.customKinds.Get(customKindID{r.cache.crdDigest(*r.crd), r.version, r.minor}, func() compiledKind {
		kind, err := r.compileCustomKind()
		return compiledKind{kind, err}
	})
	return compiled.kind, compiled.err
}

func (r request) compileCustomKind() (*customKind, error) {
	definition, err := r.crd.decode()
	if err != nil {
		return nil, err
	}
	declared, err := apiextensions.GetSchemaForVersion(definition, r.version)
	if err != nil || declared == nil || declared.OpenAPIV3Schema == nil {
		return nil, fmt.Errorf("version %s has no openAPIV3Schema", r.version)
	}
	kind := &customKind{prunes: !ptr.Deref(definition.Spec.PreserveUnknownFields, false)}
	if kind.schema, err = structural.NewStructural(declared.OpenAPIV3Schema); err != nil {
		return nil, err
	}
	if errs := structural.ValidateStructural(nil, kind.schema); len(errs) > 0 && kind.prunes {
		return nil, fmt.Errorf("%s in its schema: %s", errs[0].Field, errs[0].ErrorBody())
	}
	kind.schema = kind.schema.DeepCopy()
	if err := defaulting.PruneDefaults(kind.schema); err != nil {
		return nil, err
	}
	validator, err := r.schemaValidator(declared.OpenAPIV3Schema)
	if err != nil {
		return nil, err
	}
	subresources, err := apiextensions.GetSubresourcesForVersion(definition, r.version)
	if err != nil {
		return nil, err
	}
	subresources = cmp.Or(subresources, &apiextensions.CustomResourceSubresources{})
	kind.strategy = customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), r.namespaced, r.libraryKind(),
		withReuse(validator, declared.OpenAPIV3Schema), nil, kind.schema, subresources.Status, subresources.Scale, nil)
	for _, version := range definition.Spec.Versions {
		if version.Name == r.version && version.Deprecated {
			kind.deprecated = ptr.Deref(version.DeprecationWarning, fmt.Sprintf("%s %s is deprecated", r.apiVersion(), r.kind))
		}
	}
	return kind, nil
}

// decode reads a CRD that a cluster has accepted, so unknown fields are allowed.
func (c crd) decode() (*apiextensions.CustomResourceDefinition, error) {
	version := strings.TrimPrefix(c.APIVersion(), c.Group()+"/")
	r := request{endpoint: endpoint{api: api{group: c.Group(), version: version, kind: c.Kind()}}, minor: newestMinor}
	versioned, problems := r.decodeVersioned(manifest.Map{"spec": c.Data["spec"]})
	if versioned == nil {
		return nil, errors.New(ordered(problems)[0].message)
	}
	definition := new(apiextensions.CustomResourceDefinition)
	return definition, legacyscheme.Scheme.Convert(versioned, definition, nil)
}

func (r request) decodeCustom(data manifest.Map) decoded {
	kind, err := r.customKind()
	if err != nil {
		return decoded{problems: []problem{{
			code: diag.UnknownKind, field: fieldpath.Of("kind"), hint: "correct the CRD",
			message: fmt.Sprintf("the CRD for %s is not usable: %s", r.kind, tidy(err.Error())),
		}}}
	}
	var metadata metav1.ObjectMeta
	d := decoder{minor: r.minor}
	d.descend(step{name: "metadata", parent: reflect.TypeFor[metav1.PartialObjectMetadata]()}, data["metadata"], reflect.ValueOf(&metadata).Elem())
	problems := d.problems
	content := runtime.DeepCopyJSON(data)
	if d.unusable || objectmeta.SetObjectMeta(content, &metadata) != nil {
		return decoded{problems: problems}
	}
	if kind.prunes {
		for _, path := range pruning.PruneWithOptions(content, kind.schema, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
			problems = append(problems, unknownCustomField(fieldpath.ParseIn(data, path), kind.schema))
		}
		written := runtime.DeepCopyJSON(content)
		defaulting.PruneNonNullableNullsWithoutDefaults(content, kind.schema)
		problems = append(problems, droppedNulls(nil, written, content)...)
	}
	malformed, unknown := objectmeta.CoerceWithOptions(nil, content, kind.schema, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if malformed != nil {
		path := fieldpath.ParseIn(data, malformed.Field)
		return decoded{problems: append(problems, invalid(path, "%s of an embedded object holds a value of the wrong type", lastStep(path)))}
	}
	for _, text := range unknown {
		path := fieldpath.ParseIn(data, text)
		problems = append(problems, unknownKey(path, "unknown field %q", lastStep(path)))
	}
	defaulting.Default(content, kind.schema)
	if kind.deprecated != "" {
		problems = append(problems, warning(fieldpath.Of("apiVersion"), "%s", tidy(kind.deprecated)))
	}
	return decoded{&unstructured.Unstructured{Object: content}, kind.strategy, problems}
}

// isRulesSkipped spots the server's remark that CEL rules wait for other errors to be fixed.
func isRulesSkipped(err *field.Error) bool {
	return strings.HasPrefix(err.Detail, "some validation rules were not checked")
}
