export const meta = { name: "audit", description: "Reviews each file." };
const schema = { type: "object", properties: { approve: { type: "boolean" } }, required: ["approve"] };
phase("Review");
const verdicts = await parallel(args.map((file) => () => agent(`Review ${file}.`, { label: file, schema })));
return { approve: verdicts.filter(Boolean).every((verdict) => verdict.approve) };
