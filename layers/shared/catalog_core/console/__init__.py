"""The console: pages over the API's services, with no rules of their own. Start at `endpoint.ConsoleEndpoint`."""
