package fieldpath

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestASetAnswersAsAListWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	randomPath := func() (path Path) {
		for range random.IntN(4) {
			path = []Path{path.Key("a"), path.Key("0"), path.Index(0), path.Index(1)}[random.IntN(4)]
		}
		return path
	}
	for range 1000 {
		var list []Path
		var set Set
		for range random.IntN(4) {
			list = append(list, randomPath())
		}
		set.Add(list...)
		if path := randomPath(); set.Covers(path) != slices.ContainsFunc(list, path.HasPrefix) || set.Overlaps(path) != slices.ContainsFunc(list, path.Overlaps) {
			t.Fatalf("the set of %v is wrong about %v", list, path)
		}
	}
}
