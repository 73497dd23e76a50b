package drift

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/live"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// comparison is one object of the output beside its live version.
type comparison struct {
	rendered manifest.Object
	// api is nil if the cluster does not serve the object's kind and version.
	api  *live.API
	live *manifest.Object // nil if it is missing
	// after is what the cluster would have. It is nil where that is live.
	after *manifest.Object
	// refusal is the server's answer to the dry run of an update.
	refusal error
}

func (in *inspection) compareObjects(ctx context.Context) error {
	for _, o := range in.objects {
		c, err := in.compare(ctx, o)
		if err != nil {
			return err
		}
		if in.compared = append(in.compared, c); c.after != nil {
			in.addChange(c.live, c.after)
		}
	}
	return nil
}

// locate finds the API of an object, and gives the object a namespace only if its kind has one.
func (in *inspection) locate(o manifest.Object) (manifest.Object, *live.API, error) {
	kind := schema.FromAPIVersionAndKind(o.APIVersion(), o.Kind())
	apis, err := in.client.APIsOf(kind.GroupKind())
	if len(apis) > 0 && !apis[0].Namespaced {
		o.Data = manifest.Delete(o.Data, "metadata", "namespace")
	} else if len(apis) > 0 && o.Namespace() == "" {
		o.Data = manifest.Set(o.Data, in.Namespace, "metadata", "namespace")
	}
	if i := slices.IndexFunc(apis, func(api live.API) bool { return api.Version == kind.Version }); i >= 0 {
		return o, &apis[i], nil
	}
	return o, nil, err
}

func (in *inspection) compare(ctx context.Context, o manifest.Object) (c *comparison, err error) {
	c = &comparison{}
	if c.rendered, c.api, err = in.locate(o); err != nil || c.api == nil {
		c.after = &c.rendered
		return c, err
	}
	// A controller may write between the read and the dry run, which would look like drift.
	for attempt, settled := 1, false; !settled && attempt <= 4; attempt++ {
		if c.live, err = in.get(ctx, *c.api, c.rendered.Namespace(), c.rendered.Name()); err != nil {
			return nil, err
		}
		if c.after, c.refusal = nil, nil; in.isArgoHook(o) || c.live == nil && expires(o) {
			break
		}
		if c.live == nil {
			c.after = new(forCreation(c.rendered))
			break
		}
		if settled, err = in.tryUpdate(ctx, c); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// isArgoHook reports whether Argo CD runs an object as a hook. It deletes those, and
// does not sync when only a hook has changed.
func (in *inspection) isArgoHook(o manifest.Object) bool {
	return in.uses(fleet.ByArgoCD) && (o.IsHook() || o.Annotation("argocd.argoproj.io/hook") != "")
}

// expires reports whether the cluster itself deletes an object once it has done its work.
func expires(o manifest.Object) bool {
	return o.Is("batch", "Job") && manifest.Get(o.Data, "spec", "ttlSecondsAfterFinished") != nil
}

// tryUpdate sets c.after and c.refusal. It reports whether c.live was still current.
func (in *inspection) tryUpdate(ctx context.Context, c *comparison) (settled bool, err error) {
	current, rendered := *c.live, comparableWith(*c.live, c.rendered)
	owners := ownershipOf(current, rendered)
	wanted := manifest.Object{Data: mergeMaps(current.Data, rendered.Data, owners)}
	ignored := ignoredFields(current, rendered)
	if !reflect.DeepEqual(manifest.Get(wanted.Data, replicas...), manifest.Get(current.Data, replicas...)) {
		if scaled, err := in.isAutoscaled(ctx, current); err != nil {
			return false, err
		} else if scaled {
			ignored = append(ignored, replicas)
		}
	}
	wanted = withFieldsOf(current, wanted, ignored)

	stored, err := in.client.TryUpdate(ctx, *c.api, current, wanted)
	switch {
	case apierrors.IsNotFound(err) || apierrors.IsConflict(err):
		c.refusal = err
		return false, nil
	case isRefusal(err):
		// Without the server's defaults, only what the output states can be compared.
		c.refusal, stored = err, &manifest.Object{Data: mergeMaps(current.Data, rendered.Data, keepingAll(owners))}
	case err != nil:
		return false, err
	}
	version := fieldKeys{"metadata", "resourceVersion"}
	settled = c.refusal != nil || manifest.String(stored.Data, version...) == manifest.String(current.Data, version...)
	if after := withFieldsOf(current, *stored, ignored); !reflect.DeepEqual(forDisplay(after).Data, forDisplay(current).Data) {
		c.after = &after
	}
	return settled, nil
}

// keepingAll makes merge remove nothing.
func keepingAll(o ownership) ownership {
	return ownership{controllers: union(o.deployers, o.controllers)}
}

// isAutoscaled reports whether a controller decides a workload's replicas.
func (in *inspection) isAutoscaled(ctx context.Context, workload manifest.Object) (bool, error) {
	scales := func(o manifest.Object) bool { return o.ScaleTarget() == workload.ID().AsScaleTarget() }
	if slices.ContainsFunc(in.objects, scales) || slices.ContainsFunc(managersOf(workload), func(entry any) bool {
		return manifest.String(entry, "subresource") == "scale" && !isDeployer(manifest.String(entry, "manager")) && manifest.String(entry, "manager") != ""
	}) {
		return true, nil
	}
	// The customer may have added one.
	api, served := in.client.APINamed("HorizontalPodAutoscaler.autoscaling")
	if !served {
		return false, nil
	}
	autoscalers, err := in.listIfAllowed(ctx, api, workload.Namespace(), "")
	return slices.ContainsFunc(autoscalers, scales), err
}

// listIfAllowed is for objects that a deployer does not need the right to list.
func (in *inspection) listIfAllowed(ctx context.Context, api live.API, namespace, selector string) ([]manifest.Object, error) {
	objects, err := in.client.List(ctx, api, namespace, metav1.ListOptions{LabelSelector: selector})
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("cannot list %s: %w", api.Resource, err)
	}
	return objects, nil
}

// stays reports whether the output has an object, other than as a Helm hook.
func (in *inspection) stays(id manifest.ID) bool {
	return slices.ContainsFunc(in.compared, func(c *comparison) bool { return c.rendered.ID() == id })
}
