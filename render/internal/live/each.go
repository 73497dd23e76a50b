// Package live reads the tenants' clusters, for "probe" and "drift".
//
// Each finds every tenant's context in a kubeconfig, and hands a Client to the
// caller's function. All requests of a Client pass through readOnly, so no code
// above this package can change a cluster.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/parallel"
)

// Access says how to reach the clusters.
type Access struct {
	// Kubeconfig is a file, and may contain {cluster} and {tenant}. If it is "", the
	// files are those that kubectl would read.
	Kubeconfig string
	// WorkDir is where a relative Kubeconfig starts.
	WorkDir string
	// Context replaces the usual choice of a context, for a single tenant.
	Context string
	// Parallel is how many tenants are read at once. Timeout bounds each.
	Parallel int
	Timeout  time.Duration
	// Progress is called from any goroutine as tenants finish. It may be nil.
	Progress func(done, total int)
}

// Target is a tenant, and where it is deployed.
type Target struct {
	Fleet, Tenant, Cluster, Namespace string
	// HelmRelease is "" unless the deployer is helm.
	HelmRelease string
	// SyncedBy has the tenant's objects in _sync/.
	SyncedBy []manifest.ID
}

// Answer is what was read for one target, or why it could not be read.
type Answer[T any] struct {
	Value T
	Err   error
}

// Each calls read for every target, and returns the answers in the same order. A
// target that fails does not stop the others. The error is for a wrong Access, or
// says that ctx has ended.
func Each[T any](ctx context.Context, access Access, targets []Target, read func(ctx context.Context, i int, c *Client) (T, error)) ([]Answer[T], error) {
	if access.Context != "" && len(targets) > 1 {
		return nil, fmt.Errorf("--context serves a single tenant, and %s are selected; choose one with --tenant", diag.Plural(len(targets), "tenant"))
	}
	r := &run{Access: access, kubeconfigs: kubeconfigs{Access: access}}
	answers, order := make([]Answer[T], len(targets)), alternateClusters(targets)
	var done atomic.Int64
	return answers, parallel.WithWorkers(access.Parallel, len(targets), func() func(int) error {
		return func(turn int) error {
			i := order[turn]
			answers[i] = ask(ctx, r, targets[i], func(ctx context.Context, c *Client) (T, error) { return read(ctx, i, c) })
			if access.Progress != nil {
				access.Progress(int(done.Add(1)), len(targets))
			}
			return ctx.Err()
		}
	})
}

// run is what the targets of one call of Each share.
type run struct {
	Access
	kubeconfigs kubeconfigs
	// silentServers has the addresses that did not answer at all. Their other
	// tenants fail at once, and do not each take a place until the timeout.
	silentServers sync.Map
}

func ask[T any](ctx context.Context, r *run, target Target, read func(context.Context, *Client) (T, error)) Answer[T] {
	config, err := r.kubeconfigs.configFor(target)
	if err != nil {
		return Answer[T]{Err: err}
	}
	noAnswer := fmt.Errorf("no answer from %s within %s", config.Host, r.Timeout)
	if _, silent := r.silentServers.Load(config.Host); silent {
		return Answer[T]{Err: noAnswer}
	}
	client, err := newClient(config, target)
	if err != nil {
		return Answer[T]{Err: err}
	}
	defer client.close()
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()

	// client-go cannot interrupt a credential plugin, so a late read is left behind.
	var value T
	finished := make(chan struct{})
	wait := parallel.Go(func() (err error) {
		defer close(finished)
		if err = client.discover(ctx); err == nil {
			value, err = read(ctx, client)
		}
		return err
	})
	select {
	case <-finished:
		if err := wait(); err == nil {
			return Answer[T]{Value: value}
		} else if ctx.Err() == nil {
			return Answer[T]{Err: err}
		}
	case <-ctx.Done():
	}
	switch traffic := client.traffic; {
	case !traffic.asked.Load() && config.ExecProvider != nil:
		return Answer[T]{Err: fmt.Errorf("the credential plugin %s did not finish within %s", config.ExecProvider.Command, r.Timeout)}
	case traffic.answered.Load():
		return Answer[T]{Err: fmt.Errorf("%s did not finish answering within %s", config.Host, r.Timeout)}
	case traffic.asked.Load() && errors.Is(ctx.Err(), context.DeadlineExceeded):
		r.silentServers.Store(config.Host, true)
	}
	return Answer[T]{Err: noAnswer}
}

// alternateClusters orders targets so that each cluster has its first turn before
// any has its second. One slow cluster then cannot take all places.
func alternateClusters(targets []Target) []int {
	order, turn, turns := make([]int, len(targets)), make([]int, len(targets)), map[string]int{}
	for i, target := range targets {
		order[i], turn[i] = i, turns[target.Cluster]
		turns[target.Cluster]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turn[a], turn[b]) })
	return order
}
