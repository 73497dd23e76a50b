package compile

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func TestEqualFilesAreHeldOnce(t *testing.T) {
	const size = 100_000
	fleet, cache := echo(), newMemory()
	fleet["tenants/_defaults.yaml"] = "namespace: app\nconfig: {text: " + strings.Repeat("x", size) + "}"
	for i := range 10 {
		fleet[fmt.Sprintf("tenants/t%d.yaml", i)] = ""
	}
	want := dump(compiledWithoutErrors(t, fleet.fs(), Options{}))
	check := func(run string) {
		result := compiledWithoutErrors(t, fleet.fs(), Options{Cache: cache})
		if dump(result) != want {
			t.Fatalf("%s: the result differs from the uncached one", run)
		}
		for _, file := range result.Files {
			if &file.Data[0] != &result.Files[0].Data[0] {
				t.Errorf("%s: %s has a copy of its own", run, file.Path)
			}
		}
		cached := 0
		for _, entry := range cache.entries {
			cached += len(entry)
		}
		if cached < size || cached > 2*size {
			t.Errorf("%s: the cache holds %d bytes, for one file of %d", run, cached, size)
		}
	}
	check("the first run")
	check("from the cache")
	maps.DeleteFunc(cache.entries, func(_ digest, entry []byte) bool { return len(entry) > size })
	check("after the cache lost the file")
}
