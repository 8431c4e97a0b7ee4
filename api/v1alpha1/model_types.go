package v1alpha1

// Provider is a model API.
//
// +kubebuilder:validation:Enum=anthropic;openai;gemini;groq;openrouter;ollama;openai-compatible
type Provider string

// The providers.
const (
	ProviderAnthropic        Provider = "anthropic"
	ProviderOpenAI           Provider = "openai"
	ProviderGemini           Provider = "gemini"
	ProviderGroq             Provider = "groq"
	ProviderOpenRouter       Provider = "openrouter"
	ProviderOllama           Provider = "ollama"
	ProviderOpenAICompatible Provider = "openai-compatible"
)

// Providers lists them all.
var Providers = []Provider{ProviderAnthropic, ProviderOpenAI, ProviderGemini, ProviderGroq, ProviderOpenRouter, ProviderOllama, ProviderOpenAICompatible}

// NeedsKey is false for the servers that people run themselves.
func (p Provider) NeedsKey() bool { return p != ProviderOllama && p != ProviderOpenAICompatible }

// Model names a language model and how to reach it.
//
// +kubebuilder:validation:XValidation:rule="self.provider != 'openai-compatible' || has(self.baseURL)",message="add baseURL, such as http://vllm.models.svc:8000/v1"
// +kubebuilder:validation:XValidation:rule="self.provider in ['ollama', 'openai-compatible'] || has(self.apiKeySecretRef)",message="add apiKeySecretRef, the Secret and key that hold this provider's API key"
type Model struct {
	// Provider is the API that serves the model.
	Provider Provider `json:"provider"`
	// Name is the provider's id for the model.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=200
	Name string `json:"name"`
	// BaseURL replaces the provider's own endpoint.
	// +optional
	BaseURL URL `json:"baseURL,omitempty"`
	// APIKeySecretRef selects the API key.
	// +optional
	APIKeySecretRef *KeyRef `json:"apiKeySecretRef,omitempty"`
	// Price replaces the built-in list price, or gives one to a model that has none.
	// +optional
	Price *Price `json:"price,omitempty"`
}

// Price is in US dollars per million tokens.
type Price struct {
	// InputPerMillion is the price of prompt tokens.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	InputPerMillion float64 `json:"inputPerMillion"`
	// OutputPerMillion is the price of reply and reasoning tokens.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	OutputPerMillion float64 `json:"outputPerMillion"`
}
