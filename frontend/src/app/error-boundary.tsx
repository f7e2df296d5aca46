import { Component, type ReactNode } from "react";
import { Notice } from "@/shared/ui/notice";

export class ErrorBoundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  render() {
    if (!this.state.failed) return this.props.children;
    return (
      <Notice tone="critical" role="alert" title="This page could not be shown.">
        Diskscape may have been upgraded or stopped since you opened it. Reload the page.
      </Notice>
    );
  }
}
