package kube

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/kubernetes/pkg/controller"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// These stand for what is only known in the cluster. Each has the usual length.
const (
	standInHash   = "xxxxxxxxxx"
	standInSuffix = "xxxxx"
	standInMinute = "30000000" // of a CronJob's run, counted from 1970
	standInUID    = "00000000-0000-0000-0000-000000000000"
	standInImage  = "image-from-trigger"
)

// Made is a Pod, Job or PersistentVolumeClaim as a controller sends it to the
// server: with a name and a namespace, and without defaults.
type Made struct {
	manifest.Object
	// Count is how many like it exist at once, outside a rollout. It is 0 for a workload
	// that is suspended or has no replicas, and 1 for a DaemonSet, whose nodes are unknown.
	Count int
	// template is the field of the workload that the object is a copy of.
	template fieldpath.Path
	// derived are the fields that the controller sets itself.
	derived []derivedField
}

// derivedField is a field of a made object, and the workload's field that decides it.
type derivedField struct{ field, source fieldpath.Path }

var nameField = fieldpath.Of("metadata", "name")

// Source returns the field of the workload that a field of the made object comes from.
func (m Made) Source(field fieldpath.Path) fieldpath.Path {
	if source, ok := m.derivedFrom(field); ok {
		return source
	}
	return m.template.Join(field)
}

func (m Made) derivedFrom(field fieldpath.Path) (source fieldpath.Path, ok bool) {
	for _, d := range m.derived {
		if field.HasPrefix(d.field) {
			return d.source, true
		}
	}
	return nil, false
}

// derive sets a field that the template does not give.
func (m *Made) derive(source fieldpath.Path, value any, path ...string) {
	m.Data = manifest.Set(m.Data, value, path...)
	m.derived = append(slices.Clip(m.derived), derivedField{fieldpath.Of(path...), source})
}

func (m *Made) label(key, value string) { m.derive(nameField, value, "metadata", "labels", key) }

// MadeFrom returns what controllers make from an object, in the order that they make it:
// a CronJob's Job, a StatefulSet's claims, a pod, and the claims of its ephemeral volumes.
// Of many replicas it returns the last, whose name is the longest. It shares the
// object's data, and accepts an object that the server would refuse.
func MadeFrom(o manifest.Object) []Made {
	if o.Is("", "Pod") {
		return ephemeralClaims(Made{Object: o, Count: 1})
	}
	if o.Is("batch", "CronJob") {
		return madeFromCronJob(o)
	}
	if manifest.Fields(o.Data, "spec", "template", "spec") == nil {
		return nil // as for a Rollout that takes its pods from a Deployment
	}
	var claims []Made
	var pod Made
	switch o.Group() + "/" + o.Kind() {
	case "apps/ReplicaSet", "/ReplicationController":
		pod = podFromTemplate(o, o.APIVersion(), o.Kind(), o.Name())
	case "apps/Deployment":
		pod = podOfReplicaSet(o, appsv1.DefaultDeploymentUniqueLabelKey)
	case "argoproj.io/Rollout":
		pod = podOfReplicaSet(o, "rollouts-pod-template-hash")
	case "apps.openshift.io/DeploymentConfig":
		pod = podFromTemplate(o, "v1", "ReplicationController", o.Name()+"-1")
		pod.label("deployment", o.Name()+"-1")
		pod.label("deploymentconfig", o.Name())
	case "apps/DaemonSet":
		pod = podOfDaemonSet(o)
	case "apps/StatefulSet":
		pod, claims = podOfStatefulSet(o)
	case "batch/Job":
		pod = podOfJob(o)
	default:
		return nil
	}
	return slices.Concat(claims, []Made{pod}, ephemeralClaims(pod))
}

// podFromTemplate makes the pod of a workload, for the object that will own it.
func podFromTemplate(o manifest.Object, ownerAPIVersion, ownerKind, ownerName string) Made {
	field := fieldpath.Of("spec", "template")
	// The controller copies the spec unchanged, so only the metadata goes through its code.
	var template corev1.PodTemplateSpec
	d := decoder{minor: newestMinor}
	d.decode(manifest.Get(field.Lookup(o.Data), "metadata"), reflect.ValueOf(&template.ObjectMeta).Elem())
	owner := ownerReference(ownerAPIVersion, ownerKind, ownerName)
	typed, err := controller.GetPodFromTemplate(&template, &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: ownerName}}, &owner)
	utilruntime.Must(err)

	spec := withTriggeredImages(o, manifest.Fields(field.Lookup(o.Data), "spec"))
	pod := newMade(o, "v1", "Pod", field, plain(&typed.ObjectMeta), spec)
	pod.Count = manifest.Count(o.Data, 1, "spec", "replicas")
	pod.generateName(typed.GenerateName)
	return pod
}

func newMade(from manifest.Object, apiVersion, kind string, template fieldpath.Path, metadata manifest.Map, spec any) Made {
	data := manifest.Map{"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "spec": spec}
	m := Made{Object: manifest.Object{Data: data, Origin: from.OriginOf(template)}, template: template}
	if from.Namespace() != "" {
		m.derive(fieldpath.Of("metadata", "namespace"), from.Namespace(), "metadata", "namespace")
	}
	return m
}

func (m *Made) generateName(prefix string) {
	m.derive(nameField, prefix, "metadata", "generateName")
	m.derive(nameField, prefix[:min(len(prefix), names.MaxGeneratedNameLength)]+standInSuffix, "metadata", "name")
}

func ownerReference(apiVersion, kind, name string) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: apiVersion, Kind: kind, Name: cmp.Or(name, standInSuffix), UID: standInUID, Controller: new(true)}
}

// copiedMetadata returns the labels and annotations of a template, for an object with an owner.
func copiedMetadata(template any, owner manifest.Object) manifest.Map {
	metadata := manifest.Map{"ownerReferences": []any{plain(new(ownerReference(owner.APIVersion(), owner.Kind(), owner.Name())))}}
	for _, key := range []string{"labels", "annotations"} {
		if value := manifest.Fields(template, "metadata", key); value != nil {
			metadata[key] = value
		}
	}
	return metadata
}

// plain turns a pointer to one of Kubernetes' types into data.
func plain(typed any) manifest.Map {
	data, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	utilruntime.Must(err)
	return data
}

// withTriggeredImages fills in the blank images that OpenShift sets from an image stream.
func withTriggeredImages(o manifest.Object, spec manifest.Map) manifest.Map {
	isImageChange := func(trigger any) bool { return manifest.String(trigger, "type") == "ImageChange" }
	if o.Annotation("image.openshift.io/triggers") == "" && !slices.ContainsFunc(manifest.Items(o.Data, "spec", "triggers"), isImageChange) {
		return spec
	}
	for _, list := range []string{"initContainers", "containers"} {
		containers := slices.Clone(manifest.Items(spec, list))
		for i, container := range containers {
			if strings.TrimSpace(manifest.String(container, "image")) == "" {
				containers[i] = manifest.Set(manifest.Fields(container), standInImage, "image")
				spec = manifest.Set(spec, containers, list)
			}
		}
	}
	return spec
}

func podOfReplicaSet(o manifest.Object, hashLabel string) Made {
	const longestName = 253
	name := o.Name()[:min(len(o.Name()), longestName-len("-"+standInHash))] + "-" + standInHash
	pod := podFromTemplate(o, "apps/v1", "ReplicaSet", name)
	pod.label(hashLabel, standInHash)
	return pod
}

func podOfDaemonSet(o manifest.Object) Made {
	pod := podFromTemplate(o, o.APIVersion(), o.Kind(), o.Name())
	spec := corev1.PodSpec{HostNetwork: manifest.Get(pod.Data, "spec", "hostNetwork") == true}
	added := daemonutil.CreatePodTemplate(corev1.PodTemplateSpec{Spec: spec}, new(int64(1)), standInHash)
	for _, key := range slices.Sorted(maps.Keys(added.Labels)) {
		pod.label(key, added.Labels[key])
	}
	tolerations := slices.Concat(manifest.Items(pod.Data, "spec", "tolerations"), manifest.Items(plain(&added.Spec), "tolerations"))
	pod.Data = manifest.Set(pod.Data, tolerations, "spec", "tolerations")
	return pod
}

func podOfStatefulSet(o manifest.Object) (pod Made, claims []Made) {
	pod = podFromTemplate(o, o.APIVersion(), o.Kind(), o.Name())
	ordinal := strconv.Itoa(manifest.Count(o.Data, 0, "spec", "ordinals", "start") + max(pod.Count-1, 0))
	name := o.Name() + "-" + ordinal
	pod.derive(nameField, name, "metadata", "name")
	pod.derive(nameField, name, "spec", "hostname")
	pod.derive(fieldpath.Of("spec", "serviceName"), manifest.String(o.Data, "spec", "serviceName"), "spec", "subdomain")
	pod.label(appsv1.StatefulSetRevisionLabel, o.Name()+"-"+standInHash)
	pod.label(appsv1.StatefulSetPodNameLabel, name)
	pod.label(appsv1.PodIndexLabel, ordinal)

	// The workload's own volumes keep their places, so that a finding about one has its index.
	volumes := slices.Clone(manifest.Items(pod.Data, "spec", "volumes"))
	manifest.Each(o.Data, nil, "spec.volumeClaimTemplates[]", func(field fieldpath.Path, template any) {
		volumeName := manifest.String(template, "metadata", "name")
		claim := newMade(o, "v1", "PersistentVolumeClaim", field, manifest.Fields(template, "metadata"), manifest.Get(template, "spec"))
		claim.Count = pod.Count
		claim.derive(field.Join(nameField), volumeName+"-"+name, "metadata", "name")
		for key, value := range manifest.Fields(o.Data, "spec", "selector", "matchLabels") {
			claim.derive(fieldpath.Of("spec", "selector"), value, "metadata", "labels", key)
		}
		claims = append(claims, claim)

		i := slices.IndexFunc(volumes, func(volume any) bool { return manifest.String(volume, "name") == volumeName })
		if i < 0 {
			i, volumes = len(volumes), append(volumes, nil)
		}
		volumes[i] = manifest.Map{"name": volumeName, "persistentVolumeClaim": manifest.Map{"claimName": claim.Name()}}
		pod.Data = manifest.Set(pod.Data, volumes, "spec", "volumes")
		pod.derived = append(pod.derived, derivedField{fieldpath.Of("spec", "volumes").Index(i), field.Join(nameField)})
	})
	return pod, claims
}

func podOfJob(o manifest.Object) Made {
	name := cmp.Or(o.Name(), manifest.String(o.Data, "metadata", "generateName")+standInSuffix)
	pod := podFromTemplate(o, o.APIVersion(), o.Kind(), name)
	parallelism := manifest.Count(o.Data, 1, "spec", "parallelism")
	completions := manifest.Count(o.Data, parallelism, "spec", "completions")
	if pod.Count = min(parallelism, completions); manifest.Get(o.Data, "spec", "suspend") == true {
		pod.Count = 0
	}
	if manifest.Get(o.Data, "spec", "manualSelector") != true {
		pod.label("job-name", name)
		pod.label(batchv1.JobNameLabel, name)
		pod.label("controller-uid", standInUID)
		pod.label(batchv1.ControllerUidLabel, standInUID)
	}
	if manifest.String(o.Data, "spec", "completionMode") == string(batchv1.IndexedCompletion) {
		index := strconv.Itoa(max(completions-1, 0))
		pod.label(batchv1.JobCompletionIndexAnnotation, index)
		pod.derive(nameField, index, "metadata", "annotations", batchv1.JobCompletionIndexAnnotation)
		pod.derive(nameField, fmt.Sprintf("%s-%s", name, index), "spec", "hostname")
	}
	return pod
}

func madeFromCronJob(o manifest.Object) []Made {
	field := fieldpath.Of("spec", "jobTemplate")
	template := field.Lookup(o.Data)
	job := newMade(o, "batch/v1", "Job", field, copiedMetadata(template, o), manifest.Get(template, "spec"))
	job.derive(nameField, o.Name()+"-"+standInMinute, "metadata", "name")
	if manifest.Get(o.Data, "spec", "suspend") != true {
		job.Count = 1
	}
	made := []Made{job}
	for _, m := range MadeFrom(job.Object) {
		m.Count *= job.Count
		made = append(made, m.through(job))
	}
	return made
}

// through returns an object that is made from parent, with its sources in the parent's workload.
func (m Made) through(parent Made) Made {
	m.template, m.derived = parent.Source(m.template), slices.Clone(m.derived)
	for i, d := range m.derived {
		m.derived[i].source = parent.Source(d.source)
	}
	return m
}

func ephemeralClaims(pod Made) (claims []Made) {
	manifest.Each(pod.Data, nil, "spec.volumes[].ephemeral.volumeClaimTemplate", func(field fieldpath.Path, template any) {
		volumeName := field.Parent().Parent().Key("name")
		claim := newMade(pod.Object, "v1", "PersistentVolumeClaim", field, copiedMetadata(template, pod.Object), manifest.Get(template, "spec"))
		claim.Count = pod.Count
		claim.derive(volumeName, pod.Name()+"-"+manifest.String(volumeName.Lookup(pod.Data)), "metadata", "name")
		claims = append(claims, claim.through(pod))
	})
	return claims
}
