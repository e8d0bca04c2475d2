// Lints openapi.yaml by the rules in .redocly.yaml. Redocly's command does the same, but needs 200 more packages.
import { formatProblems, lint, loadConfig } from "@redocly/openapi-core";

const problems = await lint({ ref: "openapi.yaml", config: await loadConfig({ configPath: ".redocly.yaml" }) });
formatProblems(problems, { format: "stylish" });
process.exitCode = problems.length > 0 ? 1 : 0;
