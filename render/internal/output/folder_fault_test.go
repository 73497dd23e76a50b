package output

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/staging"
)

// fuse is a context that is cancelled after some checks. The writer checks
// before each change and tidies nothing on its way out, so this leaves a folder
// as a kill at that point would.
type fuse struct {
	context.Context
	left atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// interrupt starts a run and reports whether it was cut short.
func interrupt(t *testing.T, dir string, result *compile.Result, after int) bool {
	t.Helper()
	ctx := &fuse{Context: context.Background()}
	ctx.left.Store(int64(after))
	outcome, err := Folder{Dir: dir, AllowRemoval: true}.Write(ctx, result)
	if !errors.Is(err, context.Canceled) {
		succeeded(t, outcome, err)
	}
	return err != nil
}

func TestInterruptedAtEveryPoint(t *testing.T) {
	old := twoTenants("1")
	attempted := fleetOf(tenant("acme", configMap("a", "2"), claim("new")), retired("globex"), tenant("initech", claim("data")).at("us/initech"))
	for name, next := range map[string]*compile.Result{"finished": attempted, "undone": old} {
		want, point := fromNothing(t, next), 0
		for ; ; point++ {
			dir := t.TempDir()
			render(t, dir, old)
			if !interrupt(t, dir, attempted, point) {
				break
			}
			render(t, dir, next) // with no consent: what was never finished is no removal
			expect(t, fmt.Sprintf("%s after %d steps", name, point), contents(t, dir), want)
		}
		expect(t, "points of interruption", point, 6)
	}
}

func TestTornFilesAreRepaired(t *testing.T) {
	dir := t.TempDir()
	interrupt(t, dir, twoTenants("1"), 1)
	writeFile(t, dir, "acme/configmap-a.yaml", "apiVer")
	writeFile(t, dir, "acme/"+temporaryName, "apiVer")
	writeFile(t, dir, "eu/west/globex/"+temporaryName, "")
	writeFile(t, dir, indexFolder+"/"+temporaryName, `{"form`)
	next := fleetOf(tenant("acme", configMap("a", "2")))
	render(t, dir, next)
	expect(t, "output", contents(t, dir), fromNothing(t, next))
}

func randomFleet(random *rand.Rand) *compile.Result {
	var tenants []testTenant
	for _, name := range []string{"a", "b", "c", "d"} {
		t := tenant(name, configMap(fmt.Sprint("x", random.IntN(2)), fmt.Sprint(random.IntN(2))), claim(fmt.Sprint("y", random.IntN(2))))
		if t = t.at(fmt.Sprintf("%d/%s", random.IntN(2), name)); random.IntN(2) == 0 {
			t = t.sharing(clusterRole("1"))
		}
		if random.IntN(4) > 0 {
			tenants = append(tenants, t)
		}
	}
	return fleetOf(tenants...)
}

func TestAnyHistoryEndsAsAFreshRender(t *testing.T) {
	for seed := range uint64(40) {
		random, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		for range 5 {
			result := randomFleet(random)
			result.Partial = random.IntN(3) == 0
			interrupt(t, dir, result, random.IntN(20))
		}
		last := randomFleet(random)
		interrupt(t, dir, last, 1000)
		expect(t, fmt.Sprint("seed ", seed), contents(t, dir), fromNothing(t, last))
	}
}

func TestConcurrentRunsTakeTurns(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	var all []testTenant
	var runs sync.WaitGroup
	for i := range 8 {
		one := tenant(fmt.Sprint("t", i), configMap("a", "1")).sharing(clusterRole("1"))
		all = append(all, one)
		runs.Go(func() {
			if outcome, err := (Folder{Dir: dir}).Write(t.Context(), selection(one)); err != nil || outcome.Plans[0].Findings != nil {
				t.Error(outcome, err)
			}
		})
	}
	runs.Wait()
	expect(t, "output", contents(t, dir), fromNothing(t, fleetOf(all...)))
}

func TestWaitingForTheLockCanBeInterrupted(t *testing.T) {
	dir := t.TempDir()
	unlock, err := staging.Lock(t.Context(), dir, nil)
	must(t, err)
	defer unlock()
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := (Folder{Dir: dir, Waiting: cancel}).Write(ctx, twoTenants("1")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	entries, err := os.ReadDir(dir)
	must(t, err)
	expect(t, "entries", len(entries), 0)
}
