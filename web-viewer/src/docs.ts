// The API reference at /docs: Swagger UI over this daemon's own openapi.yaml.

declare const SwaggerUIBundle: (options: Record<string, unknown>) => void;

SwaggerUIBundle({
  url: new URL("openapi.yaml", import.meta.url).href,
  dom_id: "#reference",
  deepLinking: true,
  defaultModelsExpandDepth: 0,
  // The default validator is a service on another host.
  validatorUrl: null,
});
