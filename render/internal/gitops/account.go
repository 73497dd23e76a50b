package gitops

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Account finds, among an app's objects, the service account that Flux acts as, with its
// namespace, its bindings and their roles. missing has what the app lacks: the account,
// and a binding to the role that the tenant's rights name. bindings are the app's own.
func Account(sync []Object, t *fleet.Tenant, objects []manifest.Object) (found map[manifest.ID]bool, missing, bindings []manifest.Object) {
	kustomization := find(sync, fleet.Kustomization)
	account := manifest.ID{Kind: rbacv1.ServiceAccountKind, Namespace: kustomization.Namespace(), Name: manifest.String(kustomization.Data, "spec", "serviceAccountName")}
	if account.Name == "" {
		return nil, nil, nil
	}
	found = map[manifest.ID]bool{}
	for _, o := range objects {
		switch {
		case o.ID() == account, o.Is("", "Namespace") && o.Name() == account.Namespace:
			found[o.ID()] = true
		case binds(o, account):
			role := manifest.ID{Group: rbacv1.GroupName, Kind: manifest.String(o.Data, "roleRef", "kind"), Name: manifest.String(o.Data, "roleRef", "name")}
			if role.Kind == "Role" {
				role.Namespace = o.Namespace()
			}
			found[o.ID()], found[role], bindings = true, true, append(bindings, o)
		}
	}
	if !found[account] {
		data := manifest.Map{"apiVersion": "v1", "kind": account.Kind, "metadata": manifest.Map{"name": account.Name, "namespace": account.Namespace}}
		missing = append(missing, manifest.Object{Data: data, Origin: kustomization.Origin})
	}
	if bindings == nil {
		added := manifest.Object{Data: binding(account, t.Namespace, t.Rights), Origin: kustomization.Origin}
		if slices.ContainsFunc(objects, func(o manifest.Object) bool { return o.ID() == added.ID() }) {
			added = added.With(added.Name()+"-flux", "metadata", "name")
		}
		missing = append(missing, added)
	}
	return found, missing, bindings
}

func binds(o manifest.Object, account manifest.ID) bool {
	if !o.Is(rbacv1.GroupName, "RoleBinding") && !o.Is(rbacv1.GroupName, "ClusterRoleBinding") {
		return false
	}
	return slices.ContainsFunc(manifest.Items(o.Data, "subjects"), func(subject any) bool {
		kind, name := manifest.String(subject, "kind"), manifest.String(subject, "name")
		return kind == account.Kind && name == account.Name && cmp.Or(manifest.String(subject, "namespace"), o.Namespace()) == account.Namespace ||
			kind == rbacv1.UserKind && name == "system:serviceaccount:"+account.Namespace+":"+account.Name
	})
}

func binding(account manifest.ID, namespace, role string) manifest.Map {
	kind, metadata := "RoleBinding", manifest.Map{"name": account.Name, "namespace": namespace}
	if role == "cluster-admin" {
		kind, metadata = "ClusterRoleBinding", manifest.Map{"name": account.Namespace + ":" + account.Name}
	}
	return manifest.Map{
		"apiVersion": rbacv1.SchemeGroupVersion.String(), "kind": kind, "metadata": metadata,
		"roleRef":  manifest.Map{"apiGroup": rbacv1.GroupName, "kind": "ClusterRole", "name": role},
		"subjects": []any{manifest.Map{"kind": account.Kind, "name": account.Name, "namespace": account.Namespace}},
	}
}
