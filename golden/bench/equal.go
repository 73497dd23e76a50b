//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"
)

// object is a manifest as kubectl would read it.
type object = map[string]any

// requireEqual fails unless two outputs hold the same objects for every tenant of the sample.
func (f *fleet) requireEqual(ours, other timed) error {
	for _, tenant := range f.sample {
		got, err := readObjects(filepath.Join(ours.out, tenant), tenant)
		if err != nil {
			return err
		}
		want, err := readObjects(filepath.Join(other.out, tenant), tenant)
		if err != nil {
			return err
		}
		if len(got) < len(want) { // those that need an administrator's rights are elsewhere
			if err := addShared(got, want, filepath.Join(ours.out, "_cluster", tenant), tenant); err != nil {
				return err
			}
		}
		differing := differences(got, want)
		if len(differing) > 0 {
			if differing, err = f.withoutRandom(differing, want, tenant); err != nil {
				return err
			}
		}
		if len(got) == 0 {
			return fmt.Errorf("%s has no objects", tenant)
		}
		if len(differing) > 0 {
			name := differing[0]
			return fmt.Errorf("%s differs in %s:\n%s gives %v\n%s gives %v", tenant, strings.Join(differing, ", "), ours.name, got[name], other.name, want[name])
		}
	}
	return nil
}

// addShared adds the wanted objects that are in the folder of the tenant's cluster.
func addShared(got, want map[string]object, dir, namespace string) error {
	shared, err := readObjects(dir, namespace)
	for name, o := range shared {
		if got[name] == nil && want[name] != nil {
			got[name] = o
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func differences(a, b map[string]object) (names []string) {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return reflect.DeepEqual(a[name], b[name]) })
}

// withoutRandom runs helm again, and drops the objects for which it disagrees with itself.
func (f *fleet) withoutRandom(names []string, first map[string]object, tenant string) ([]string, error) {
	dir := filepath.Join(f.dir, "again", tenant)
	if _, err := f.template(tenant, filepath.Join(dir, "all.yaml")); err != nil {
		return nil, err
	}
	second, err := readObjects(dir, tenant)
	return slices.DeleteFunc(names, func(name string) bool { return !reflect.DeepEqual(first[name], second[name]) }), err
}

// readObjects returns the objects below dir by kind and name, in namespace where they have none.
func readObjects(dir, namespace string) (map[string]object, error) {
	objects := map[string]object{}
	return objects, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		for decoder := yaml.NewYAMLToJSONDecoder(file); ; {
			var o object
			if err := decoder.Decode(&o); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			if metadata, ok := o["metadata"].(object); ok {
				if metadata["namespace"] == nil {
					metadata["namespace"] = namespace
				}
				objects[fmt.Sprint(o["kind"], " ", metadata["namespace"], "/", metadata["name"])] = o
			}
		}
	})
}
