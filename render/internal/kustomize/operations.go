package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// operations is a JSON 6902 patch. kustomize's filter is this same library
// between two conversions to YAML, which would round large integers.
type operations jsonpatch.Patch

func parseOperations(text string) (operations, error) {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, err
	}
	if err := checkOperationKeys([]byte(text)); err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(data)
	if err != nil {
		return nil, errors.New("each item of the list must be a map with op and path")
	}
	for i, operation := range patch {
		if !slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, operation.Kind()) {
			return nil, fmt.Errorf("operation %d needs an op of add, remove, replace, move, copy or test", i+1)
		}
		if path, err := operation.Path(); err != nil || path != "" && !strings.HasPrefix(path, "/") {
			return nil, fmt.Errorf("operation %d needs a path such as /spec/replicas", i+1)
		}
	}
	return operations(patch), nil
}

// checkOperationKeys ignores a patch that is not a list, as kustomize reads those with another parser.
func checkOperationKeys(patch []byte) error {
	var items []any
	_ = yaml.Unmarshal(patch, &items)
	return manifest.CheckKeys(patch, items)
}

func (ops operations) apply(before manifest.Map) (after manifest.Map, err error) {
	defer recoverAs(&err)
	// kustomize keeps notes of its own in the annotations, so patches count on that map being there.
	data := before
	if manifest.Get(data, "metadata", "annotations") == nil {
		data = manifest.Set(data, manifest.Map{}, "metadata", "annotations")
	}
	text, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	if text, err = jsonpatch.Patch(ops).Apply(text); err != nil {
		return nil, err
	}
	value, err := manifest.FromJSON(text)
	if err != nil {
		return nil, err
	}
	if manifest.String(value, "apiVersion") == "" || manifest.String(value, "kind") == "" {
		return nil, errors.New("it leaves no apiVersion or kind")
	}
	after = manifest.Fields(value)
	annotations := manifest.Fields(after, "metadata", "annotations")
	for key, value := range annotations {
		switch value.(type) {
		case bool, int64, float64:
			if value != manifest.Get(before, "metadata", "annotations", key) {
				annotations[key] = fmt.Sprint(value) // as kustomize does
			}
		}
	}
	return withoutEmptyAnnotations(after), nil
}

func withoutEmptyAnnotations(data manifest.Map) manifest.Map {
	if annotations, ok := manifest.Get(data, "metadata", "annotations").(manifest.Map); ok && len(annotations) == 0 {
		return manifest.Delete(data, "metadata", "annotations")
	}
	return data
}
