package helm

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"helm.sh/helm/v3/pkg/releaseutil"
)

func TestDocumentsAreSplitAsHelmSplitsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"---", "---", "\n", "\n", "\n---\n", " ", "-", "a", "\r", "\t", "\u00a0"}
	for range 5000 {
		text := ""
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))] //nolint:modernize // a few short pieces
		}
		split := releaseutil.SplitManifests(text)
		want := slices.Collect(maps.Keys(split))
		sort.Sort(releaseutil.BySplitManifestsOrder(want))
		for i, key := range want {
			want[i] = split[key]
		}
		if got := splitDocuments(text); !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", text, got, want)
		}
	}
}
