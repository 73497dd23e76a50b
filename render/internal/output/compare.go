package output

import (
	"slices"
	"strings"
	"sync"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/parallel"
)

// Options say how strict Compare is.
type Options struct {
	// AllowRemoval consents to every removal.
	AllowRemoval bool
	// WarnImmutable makes immutable-field a warning unless fleet.checks sets
	// its level: what is in a folder may never have been applied.
	WarnImmutable bool
	// SkipChecks asks for the plan alone, with no findings about it.
	SkipChecks bool
	// Together are all results that go to the output in this run. Earlier are the plans of those before this one.
	Together []*compile.Result
	Earlier  []*Plan
}

// comparison is the state of one Compare.
type comparison struct {
	previous *Previous
	result   *compile.Result
	options  Options
	tenants  map[string]*compile.TenantSummary
	// held are the tenants on hold that have published files.
	held map[string]bool
	// otherFleets reads their indexes on the first call.
	otherFleets func() ([]*index, error)
	kept        keptByOthers
	// pathStates tell, for each of the result's files, what is at its path now.
	pathStates []pathState
	// old is the content of the previous files that have been read.
	old  map[string][]byte
	plan *Plan
}

// Compare plans the way from a previous output to a result, and changes
// nothing. The plan is complete even where its findings forbid carrying it out.
func Compare(previous *Previous, result *compile.Result, options Options) (*Plan, error) {
	c := &comparison{
		previous: previous, result: result, options: options,
		tenants:     make(map[string]*compile.TenantSummary, len(result.Tenants)),
		plan:        &Plan{PreviousSettings: previous.settings, before: previous.index},
		otherFleets: sync.OnceValues(func() ([]*index, error) { return previous.otherIndexes(result.Fleet) }),
	}
	for i := range result.Tenants {
		c.tenants[result.Tenants[i].Name] = &result.Tenants[i]
	}
	findings, err := c.run()
	if err != nil {
		return nil, result.LabelError(err)
	}
	findings, _ = result.Rules.Apply(findings)
	findings = result.Scrub(findings).Merge()
	for i, d := range findings {
		if d.File == "" && len(d.Tenants) == 1 {
			findings[i].File = c.layerOf(d.Tenants[0])
		}
	}
	c.plan.Findings = result.Label(findings)
	return c.plan, nil
}

// allowedPlans is Compare for a run that writes results to one output: findings with an error are its error.
func allowedPlans(previous []*Previous, results []*compile.Result, options Options) (*Outcome, error) {
	options.Together = results
	for i, result := range results {
		plan, err := Compare(previous[i], result, options)
		if err != nil {
			return nil, err
		}
		options.Earlier = append(options.Earlier, plan)
	}
	outcome := &Outcome{Plans: options.Earlier}
	if findings := outcome.Findings(); findings.HasErrors() {
		return nil, findings
	}
	return outcome, nil
}

// neighbours returns the indexes of the other fleets, as they are and as this run leaves them.
func (c *comparison) neighbours() ([]*index, error) {
	stored, err := c.otherFleets()
	all := slices.Clone(stored)
	for _, plan := range c.options.Earlier {
		all = append(all, plan.next)
	}
	return all, err
}

func (c *comparison) run() (_ diag.List, err error) {
	if c.kept, err = c.readKeptByOthers(); err != nil {
		return nil, err
	}
	holdWarnings, err := c.applyHolds()
	if err != nil {
		return nil, err
	}
	if err := c.checkPaths(); err != nil {
		return nil, err
	}
	c.plan.next = indexOf(c.result)
	c.carryOver()
	c.plan.compareTenants(c.previous.index)
	if err := c.listChanges(); err != nil || c.options.SkipChecks {
		return nil, err
	}
	c.listStillNeeded()
	ownershipConflicts, err := c.ownershipConflicts()
	if err != nil {
		return nil, err
	}
	removals, err := c.removals()
	if err != nil {
		return nil, err
	}
	heldClaims, err := c.heldClaimCollisions()
	if err != nil {
		return nil, err
	}
	sharedReleases, err := c.releaseCollisions()
	if err != nil {
		return nil, err
	}
	ofOtherFleets, err := c.publishedCollisions()
	if err != nil {
		return nil, err
	}
	return slices.Concat(holdWarnings, ofOtherFleets, c.sharedSyncFolders(), ownershipConflicts, c.sharedCharts(), removals, heldClaims, sharedReleases, c.collisions(), c.immutableFields()), nil
}

func (c *comparison) checkPaths() error {
	c.pathStates = make([]pathState, len(c.result.Files))
	return parallel.Try(len(c.pathStates), func(i int) (err error) {
		file := &c.result.Files[i]
		if err := checkPath(file.Path); err != nil {
			return diag.List{diag.New(diag.Input, diag.Pos{}, "%v", err).WithHint("change app.path")}
		}
		c.pathStates[i], err = c.previous.store.check(file.Path, file.Data)
		return err
	})
}

func (c *comparison) listChanges() error {
	var outdated []string
	for i, file := range c.result.Files {
		if c.pathStates[i].state == differs {
			if _, owned := c.previous.index.find(file.Path); owned {
				outdated = append(outdated, file.Path)
			}
		}
	}
	for _, entry := range c.plan.dropped {
		outdated = append(outdated, entry.Path)
	}
	contents, err := c.previous.store.read(outdated)
	if err != nil {
		return err
	}
	c.old = make(map[string][]byte, len(outdated))
	for i, path := range outdated {
		c.old[path] = contents[i]
	}

	for i, file := range c.result.Files {
		if c.pathStates[i].state == same {
			c.plan.Unchanged++
		} else {
			c.plan.Changes = append(c.plan.Changes, Change{file.Path, file.Tenants, file.ID, c.old[file.Path], file.Data})
		}
	}
	for _, entry := range c.plan.dropped {
		if old := c.old[entry.Path]; old != nil {
			c.plan.Changes = append(c.plan.Changes, Change{entry.Path, entry.Tenants, entry.ID, old, nil})
		}
	}
	slices.SortFunc(c.plan.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

func (c *comparison) layerOf(tenant string) string {
	if t := c.tenants[tenant]; t != nil {
		return t.File
	}
	return c.previous.index.tenants[tenant].File
}

// generalName is an object's name without its tenant's, so that findings about
// "acme-data" and "globex-data" count as one mistake.
func generalName(name, tenant string) string {
	return strings.Replace("-"+name+"-", "-"+tenant+"-", "-*-", 1)
}
