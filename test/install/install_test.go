// Package install checks what the chart and Kustomize render. test/e2e installs the chart for real.
package install

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"assay.dev/assay/test/apiserver"
	"assay.dev/assay/test/gitops"
)

func TestInstall(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Install")
}

const images = "images.assay=registry.example.com/assay/assay:v1,images.chrome=registry.example.com/assay/assay-chrome:v1"

func chart(values string) ([]*unstructured.Unstructured, error) {
	helm := exec.Command(".tools/bin/helm", "template", "assay", "charts/assay", "--namespace=assay-system", "--kube-version=1.32.0", "--set="+values)
	helm.Dir = apiserver.Root()
	output, err := helm.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return gitops.Parse(output)
}

// byName indexes objects by KIND/NAME.
func byName(objects []*unstructured.Unstructured, err error) map[string]map[string]any {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	all := map[string]map[string]any{}
	for _, object := range objects {
		if object.GetKind() != "" {
			all[object.GetKind()+"/"+object.GetName()] = object.Object
		}
	}
	return all
}

var _ = Describe("The chart", func() {
	DescribeTable("refuses values that cannot work",
		func(values, complaint string) {
			Expect(chart(values)).Error().To(MatchError(ContainSubstring(complaint)))
		},
		Entry("no images", "replicas=1", "Set images.assay"),
		Entry("two replicas on a volume", images+",replicas=2", "needs evidence.s3.url"),
		Entry("credentials for no bucket", images+",evidence.s3.credentialsSecret=bucket", "without evidence.s3.url"),
		Entry("a bucket that is not S3", images+",evidence.s3.url=gs://bucket", "/evidence/s3/url"),
		Entry("a misspelt value", images+",runPod.nodeSelectors.disk=ssd", "nodeSelectors"),
		Entry("too many trials", images+",limits.maxTrials=11", "maxTrials"),
		Entry("mail from nobody", images+",smtp.url=smtp://mail.example.com:587", "Set smtp.from"),
		Entry("mail with no server", images+",smtp.from=assay@example.com", "without smtp.url"),
		Entry("a network policy that shuts out the command line", images+",networkPolicy.enabled=true", "apiServerCIDRs"),
	)

	It("places the operator, and hands its pull secrets on to run pods", func() {
		rendered, err := yaml.Marshal(byName(chart(images + ",imagePullSecrets[0].name=registry,runPod.imagePullPolicy=Always," +
			"operator.nodeSelector.pool=system,operator.tolerations[0].operator=Exists,operator.fsGroup=null"))["Deployment/assay-operator"])
		Expect(err).NotTo(HaveOccurred())
		var deployment appsv1.Deployment
		Expect(yaml.UnmarshalStrict(rendered, &deployment)).To(Succeed())

		pod := deployment.Spec.Template.Spec
		Expect(pod.NodeSelector).To(Equal(map[string]string{"pool": "system"}))
		Expect(pod.Tolerations).To(HaveLen(1))
		Expect(pod.SecurityContext.FSGroup).To(BeNil())
		Expect(pod.ImagePullSecrets).To(ConsistOf(HaveField("Name", "registry")))
		Expect(pod.Containers[0].Env).To(ContainElement(And(HaveField("Name", "RUN_POD"),
			HaveField("Value", MatchJSON(`{"imagePullPolicy": "Always", "imagePullSecrets": [{"name": "registry"}]}`)))))
	})
})

var _ = Describe("The manual's Kustomize overlay", func() {
	It("renders what the chart does", func() {
		manual, err := os.ReadFile(filepath.Join(apiserver.Root(), "docs", "operating.md"))
		Expect(err).NotTo(HaveOccurred())
		overlay := regexp.MustCompile("(?s)apiVersion: kustomize[^`]*").Find(manual)
		folder := GinkgoT().TempDir()
		Expect(os.CopyFS(filepath.Join(folder, "assay", "config"), os.DirFS(filepath.Join(apiserver.Root(), "config")))).To(Succeed())
		Expect(os.Mkdir(filepath.Join(folder, "overlay"), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(folder, "overlay", "kustomization.yaml"), overlay, 0o600)).To(Succeed())

		kustomized, charted := byName(gitops.Kustomize(filepath.Join(folder, "overlay"))), byName(chart(images))
		delete(kustomized, "Namespace/assay-system")
		Expect(slices.Collect(maps.Keys(kustomized))).To(ConsistOf(slices.Collect(maps.Keys(charted))))
		for name, object := range charted {
			// Only the chart marks CRDs to be kept.
			if strings.HasPrefix(name, "CustomResourceDefinition/") {
				Expect(kustomized[name]["spec"]).To(Equal(object["spec"]), name)
			} else {
				Expect(kustomized[name]).To(Equal(object), name)
			}
		}
	})
})
