package kube

import (
	"maps"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// reusingValidator checks a custom resource against its schema once for all the
// tenants whose objects differ only in their metadata.
type reusingValidator struct {
	validation.SchemaValidator
	valid *memo.Map[digest, bool]
}

// withReuse leaves a validator as it is if its schema has a rule that can see the metadata.
func withReuse(validator validation.SchemaValidator, root *apiextensions.JSONSchemaProps) validation.SchemaValidator {
	seesMetadata := func(s apiextensions.JSONSchemaProps) bool {
		return len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(s.Enum) > 0 || s.Not != nil || s.AdditionalProperties != nil
	}
	metadata := root.Properties["metadata"]
	if seesMetadata(*root) || seesMetadata(metadata) || len(metadata.Properties)+len(metadata.Required) > 0 ||
		slices.ContainsFunc([]*int64{metadata.MinProperties, metadata.MaxProperties}, func(bound *int64) bool { return bound != nil }) {
		return validator
	}
	return reusingValidator{validator, &memo.Map[digest, bool]{Capacity: 1024}}
}

func (v reusingValidator) Validate(value any, options ...validation.ValidationOption) *validate.Result {
	if fields := manifest.Fields(value); manifest.Fields(fields, "metadata") != nil {
		rest := maps.Clone(fields)
		rest["metadata"] = manifest.Map{}
		if v.valid.Get(digestOf(rest), func() bool { return v.SchemaValidator.Validate(value, options...).IsValid() }) {
			return new(validate.Result)
		}
	}
	return v.SchemaValidator.Validate(value, options...)
}
