package workshop.pubsub;

import workshop.pubsub.solution.SalesReport;

class SalesReportSolutionTest extends SalesReportCheck {
    @Override
    Class<?> answer() {
        return SalesReport.class;
    }
}
