import type { DetailedHTMLProps, HTMLAttributes } from "react";
import type { LimitDialog } from "./widgets.js";

type Props<Element = HTMLElement> = DetailedHTMLProps<HTMLAttributes<Element>, Element>;

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "quotum-meter": Props & { dimension: string; label?: string };
      "quotum-usage": Props & {
        dimension: string;
        "group-by"?: "action" | `entity.${string}` | `property.${string}`;
        days?: number | string;
        label?: string;
      };
      "quotum-banner": Props & { dimensions?: string };
      "quotum-plan-table": Props & { currency?: string };
      "quotum-limit-dialog": Props<LimitDialog> & { currency?: string };
    }
  }
}
