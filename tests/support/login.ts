/** Where an authorization server that approves at once redirects to. */
export async function redirectFrom(authorizationUrl) {
  const response = await fetch(authorizationUrl, { redirect: "manual" });
  const body = await response.text();
  if (!response.headers.has("location")) throw new Error(`No redirect: ${response.status} ${body}`);
  return new URL(response.headers.get("location"));
}

export function approvingAgent() {
  return {
    redirectUrl: "http://127.0.0.1:1/callback",
    visit: async (url) => (await redirectFrom(url)).searchParams,
  };
}
