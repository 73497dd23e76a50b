package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	"k8s.io/kubernetes/pkg/apis/core"
	evaluators "k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	"k8s.io/utils/clock"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// QuotaUse is how much of one resource of a quota a tenant's objects take at rest, where
// that fits. It is plain data, so that the tenants of one namespace can be added up.
type QuotaUse struct {
	Namespace, Quota, Resource string
	Used, Hard                 string // quantities
	Pos                        diag.Pos
}

// share is what each object of one creation takes of one resource.
type share struct {
	*creation
	each resource.Quantity
}

// checkQuota adds up what all the objects of a namespace take. It does not read the quota's
// status, which includes what the tenant's earlier version took.
func (c *cluster) checkQuota(q typed[corev1.ResourceQuota], creations []*creation) (findings diag.List, uses []QuotaUse) {
	q.value.Status = corev1.ResourceQuotaStatus{Hard: q.value.Spec.Hard}
	names := slices.Sorted(maps.Keys(q.value.Spec.Hard))
	shares := map[corev1.ResourceName][]share{}
	for _, made := range creations {
		evaluator, item := made.quotaEvaluator()
		if item == nil {
			continue
		}
		if matches, _ := evaluator.Matches(q.value, item); !matches {
			continue
		}
		if err := evaluator.Constraints(evaluator.MatchingResources(names), item); err != nil {
			findings = append(findings, made.diagnose(diag.Quota, fieldpath.Of("spec", "containers"), q.value.Name, "ResourceQuota %s refuses %s: %v", q.value.Name, made.noun(), err).
				WithNoteAt(q.pos, "the quota is at").
				WithHint("give every container these resources; if a LimitRange gives defaults, add it to the facts"))
		}
		usage, _ := evaluator.Usage(item)
		for name, each := range quota.RemoveZeros(usage) {
			shares[name] = append(shares[name], share{made, each})
		}
	}
	autoscalers := autoscalersOf(c.in(q.value.Namespace))
	for _, name := range names {
		if len(shares[name]) == 0 {
			continue
		}
		t := tally{quota: q, name: name, shares: shares[name], others: c.countOthers(q.value.Namespace, name), autoscalers: autoscalers}
		exceeded := t.check()
		findings = append(findings, exceeded...)
		if used := t.sum(t.atRest); !exceeded.HasErrors() {
			used.Sub(t.others)
			hard := q.value.Spec.Hard[name]
			uses = append(uses, QuotaUse{q.value.Namespace, q.value.Name, string(name), used.String(), hard.String(), q.pos})
		}
	}
	return findings, uses
}

// quotaEvaluator returns the server's evaluator for the object's kind, and what it reads.
// That is nil for an object that cannot be decoded.
func (c *creation) quotaEvaluator() (quota.Evaluator, runtime.Object) {
	kind := schema.GroupResource{Group: c.request.group, Resource: c.request.resource}
	var alias corev1.ResourceName
	switch kind.String() {
	case "pods":
		return evaluators.NewPodEvaluator(nil, clock.RealClock{}), c.admitted()
	case "services":
		return evaluators.NewServiceEvaluator(nil), c.admitted()
	case "persistentvolumeclaims":
		return evaluators.NewPersistentVolumeClaimEvaluator(nil), c.admitted()
	case "configmaps", "secrets", "replicationcontrollers", "resourcequotas":
		alias = corev1.ResourceName(kind.Resource)
	}
	return generic.NewObjectCountEvaluator(kind, nil, alias), &runtime.Unknown{}
}

// countOthers counts the Secrets or ConfigMaps that exist and that the tenant does not render.
// Other existing objects are left out, as the tenant's own workloads may have made them.
func (c *cluster) countOthers(namespace string, name corev1.ResourceName) resource.Quantity {
	kind := map[string]string{"secrets": "Secret", "configmaps": "ConfigMap"}[strings.TrimPrefix(string(name), "count/")]
	others := slices.DeleteFunc(c.find("", kind, namespace), func(o manifest.Object) bool { return c.renders(o.ID()) })
	return *resource.NewQuantity(int64(len(others)), resource.DecimalSI)
}

// tally is all that takes one resource of a quota.
type tally struct {
	quota       typed[corev1.ResourceQuota]
	name        corev1.ResourceName
	shares      []share
	others      resource.Quantity
	autoscalers autoscalers
}

// counter says how many objects of a share exist at one moment.
type counter func(share) int

func (t tally) under(l load) counter {
	return func(s share) int {
		if s.isBrief() {
			return 0
		}
		return s.countUnder(l, t.autoscalers)
	}
}

func (t tally) atRest(s share) int { return t.under(load{})(s) }

// whileRunning counts one pod of a Job or a hook, since its other pods can wait their turn.
func (t tally) whileRunning(brief manifest.Object) counter {
	return func(s share) int {
		switch {
		case s.workload.ID() == brief.ID():
			return min(s.Count, 1)
		case slices.Equal(brief.HookEvents(), []string{"pre-install"}): // nothing else exists yet
			return 0
		}
		return t.atRest(s)
	}
}

func (s share) times(count int) resource.Quantity {
	total := s.each.DeepCopy()
	total.Mul(int64(count))
	return total
}

func (t tally) sum(count counter) (total resource.Quantity) {
	for _, s := range t.shares {
		total.Add(s.times(count(s)))
	}
	total.Add(t.others)
	return total
}

func (t tally) exceeds(count counter) bool {
	total := t.sum(count)
	return total.Cmp(t.quota.value.Spec.Hard[t.name]) > 0
}

// check reports the first moment at which the quota is exceeded, the certain ones first.
func (t tally) check() diag.List {
	const askForMore = ", or have the cluster's administrator raise the quota"
	none := func(share) int { return 0 }
	if t.exceeds(t.atRest) && !t.sum(t.atRest).Equal(t.others) {
		return diag.List{t.diagnose(t.atRest, none, "").WithHint("use less" + askForMore)}
	}
	for _, s := range t.shares {
		if count := t.whileRunning(s.workload); s.isBrief() && s.Count > 0 && t.exceeds(count) {
			return diag.List{t.diagnose(count, t.atRest, " while "+s.workload.ID().String()+" runs").WithHint("leave room for it" + askForMore)}
		}
	}
	allAtOnce := func(s share) int { return s.countUnder(load{}, t.autoscalers) }
	for _, peak := range []struct {
		count      counter
		when, hint string
	}{
		{t.under(load{rollingOut: true}), " during a rollout", "set maxSurge: 0 with a maxUnavailable of at least 1"},
		{t.under(load{scaledUp: true}), " at the autoscaler's maximum", "lower the maximum"},
		{t.under(load{rollingOut: true, scaledUp: true}), " during a rollout at the autoscaler's maximum", "lower the maximum or maxSurge"},
		{allAtOnce, " when all Jobs run at once", "some pods will wait for others to end; lower parallelism"},
	} {
		if t.exceeds(peak.count) && !t.sum(peak.count).Equal(t.sum(t.atRest)) {
			d := t.diagnose(peak.count, t.atRest, peak.when).WithHint("%s"+askForMore, peak.hint)
			d.Severity = diag.Warning
			return diag.List{d}
		}
	}
	return nil
}

// diagnose puts the finding at the object that adds the most to what there was before.
func (t tally) diagnose(count, before counter, when string) diag.Diagnostic {
	largestFirst := func(count counter) []share {
		return slices.SortedStableFunc(slices.Values(t.shares), func(a, b share) int {
			total := b.times(count(b))
			return total.Cmp(a.times(count(a)))
		})
	}
	cause := largestFirst(func(s share) int { return count(s) - before(s) })[0]
	total, hard, name := t.sum(count), t.quota.value.Spec.Hard[t.name], t.quota.value.Name
	d := cause.diagnose(diag.Quota, t.amountField(cause), name+" "+string(t.name)+when,
		"ResourceQuota %s allows %s of %s, and the namespace needs %s%s", name, hard.String(), t.name, total.String(), when)
	if replicas := fieldpath.Of("spec", "replicas"); count(cause) > 1 && cause.each.Cmp(hard) <= 0 && replicas.Lookup(cause.workload.Data) != nil {
		d.Field, d.Pos = replicas, cause.workload.OriginOf(replicas)
	}

	var users []string
	for _, s := range largestFirst(count) {
		if count(s) > 0 {
			users = append(users, fmt.Sprintf("%s (%d x %s)", s.workload.ID(), count(s), s.each.String()))
		}
	}
	if !t.others.IsZero() {
		users = append(users, t.others.String()+" that the cluster already has")
	}
	d = d.WithNote("used by %s", diag.Some(users, 4)).WithNoteAt(t.quota.pos, "the quota is at")
	if _, resourceName := t.listAndResource(); slices.ContainsFunc(t.shares, func(s share) bool { return slices.Contains(s.unsure, resourceName) }) {
		d = unsure(d, unsureDefault)
	}
	return d
}

// listAndResource splits "limits.cpu". A quota of "cpu" is one of requests.
func (t tally) listAndResource() (list string, name corev1.ResourceName) {
	if rest, found := strings.CutPrefix(string(t.name), "limits."); found {
		return "limits", corev1.ResourceName(rest)
	}
	return "requests", corev1.ResourceName(strings.TrimPrefix(string(t.name), "requests."))
}

// amountField returns the largest request or limit that makes up a share; nil for a count of objects.
func (t tally) amountField(s share) fieldpath.Path {
	list, name := t.listAndResource()
	if s.Kind() == "PersistentVolumeClaim" && strings.HasSuffix(string(name), "storage") {
		return fieldpath.Of("spec", "resources", "requests", "storage")
	}
	if s.Kind() != "Pod" || strings.HasSuffix(string(name), "pods") {
		return nil
	}
	amount := func(c placedContainer) resource.Quantity {
		return map[string]core.ResourceList{"limits": c.Resources.Limits, "requests": c.Resources.Requests}[list][core.ResourceName(name)]
	}
	containers := containersOf(s.admitted().(*core.Pod))
	if len(containers) == 0 {
		return nil
	}
	largest := slices.MaxFunc(containers, func(a, b placedContainer) int { return new(amount(a)).Cmp(amount(b)) })
	return s.resourceField(largest.field, string(name), list, "limits")
}
